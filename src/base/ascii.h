// Letters and words of ASCII. Unlike <cctype>, these ignore the locale, which Python sets.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::ascii {

constexpr bool is_lower(char each) { return each >= 'a' && each <= 'z'; }
constexpr bool is_upper(char each) { return each >= 'A' && each <= 'Z'; }
constexpr bool is_digit(char each) { return each >= '0' && each <= '9'; }
constexpr bool is_alphanumeric(char each) {
  return is_lower(each) || is_upper(each) || is_digit(each);
}
// Whether a C identifier may hold it.
constexpr bool is_in_name(char each) { return is_alphanumeric(each) || each == '_'; }

inline std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& each : result) each = is_lower(each) ? static_cast<char>(each - 'a' + 'A') : each;
  return result;
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& each : result) each = is_upper(each) ? static_cast<char>(each - 'A' + 'a') : each;
  return result;
}

inline std::string trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kBlanks) + 1));
}

// What lies between spaces. None is empty.
inline std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (!word.empty()) words.emplace_back(word);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

}  // namespace opwright::ascii
