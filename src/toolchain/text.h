#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace opwright::toolchain {

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

// As a C string literal and a response file both read it.
inline std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '\\' || letter == '"') result += '\\';
    result += letter;
  }
  return result + '"';
}

}  // namespace opwright::toolchain
