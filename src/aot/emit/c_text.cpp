#include "aot/emit/c_text.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/ascii.h"
#include "base/error.h"
#include "firmware/tensor.h"

namespace opwright::aot {
namespace {

bool is_space(char each) { return each == ' ' || (each >= '\t' && each <= '\r'); }

size_t length_while(std::string_view text, bool (*holds)(char)) {
  return std::ranges::find_if_not(text, holds) - text.begin();
}

template <typename Visit>
auto with_scalar(std::string_view c_type, Visit visit) {
#define OW_MATCH(T) \
  if (c_type == #T) return visit(T{});
  OW_MATCH(int8_t)
  OW_MATCH(uint8_t)
  OW_MATCH(int16_t)
  OW_MATCH(uint16_t)
  OW_MATCH(int32_t)
  OW_MATCH(uint32_t)
  OW_MATCH(int64_t)
  OW_MATCH(uint64_t)
  OW_MATCH(float)
  OW_MATCH(double)
#undef OW_MATCH
  fail(OW_INTERNAL_ERROR, "a kernel's parameters cannot hold the type {}", c_type);
}

template <typename T>
std::string literal_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
    std::string digits = fmt::format("{}", value);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return sizeof value == sizeof(float) ? digits + "f" : digits;
  } else if constexpr (sizeof value < sizeof(int32_t)) {
    return std::to_string(value);
  } else if constexpr (std::is_signed_v<T>) {
    return value == std::numeric_limits<T>::min() ? fmt::format("INT{}_MIN", 8 * sizeof value)
                                                  : std::to_string(value);
  } else {
    return fmt::format("{}u", value);
  }
}

template <typename ItemAt>
std::string wrapped(size_t count, std::string_view indent, ItemAt item_at) {
  constexpr size_t kWidth = 99;
  std::string text(indent);
  size_t line_start = 0;
  for (size_t index = 0; index < count; ++index) {
    const std::string item = item_at(index);
    if (index > 0) {
      const bool fits = text.size() - line_start + item.size() + 2 <= kWidth;
      text += fits ? ", " : ",\n";
      if (!fits) line_start = text.size();
      if (!fits) text += indent;
    }
    text += item;
  }
  return text;
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  char quote = 0;
  while (!text.empty()) {
    size_t length = std::max<size_t>(length_while(text, ascii::is_in_name), 1);
    Token::Kind kind = Token::kCode;
    if (quote != 0) {
      kind = Token::kQuoted;
      if (text[0] == '\\') length = 2;
      if (text[0] == quote) quote = 0;
    } else if (text[0] == '"' || text[0] == '\'') {
      kind = Token::kQuoted;
      quote = text[0];
    } else if (text.starts_with("//") || text.starts_with("/*")) {
      kind = Token::kComment;
      length = text[1] == '/' ? text.find('\n') : std::min(text.find("*/"), text.size()) + 2;
    } else if (is_space(text[0])) {
      kind = Token::kSpace;
      length = length_while(text, is_space);
    }
    tokens.push_back({text.substr(0, length), kind});
    text.remove_prefix(tokens.back().text.size());
  }
  return tokens;
}

std::string string_literal(std::string_view text) {
  // C99 promises no more.
  constexpr size_t kMostCharacters = 4095;
  std::string literal = "\"";
  for (const unsigned char each : text.substr(0, kMostCharacters)) {
    // Nor must with_prefix find a name of ours in it.
    const bool ends_prefix =
        each == '_' && (literal.ends_with("ow") || literal.ends_with("OW")) &&
        (!ascii::is_in_name(literal.end()[-3]) || ascii::is_digit(literal.end()[-3]));
    const bool is_plain =
        each >= ' ' && each <= '~' && std::strchr("\"\\?*", each) == nullptr && !ends_prefix;
    literal += is_plain ? std::string(1, static_cast<char>(each)) : fmt::format("\\{:03o}", each);
  }
  return literal + '"';
}

std::string with_prefix(std::string_view source, std::string_view prefix) {
  std::string renamed;
  while (!source.empty()) {
    const size_t length = source[0] == '\\' ? 2 : length_while(source, ascii::is_in_name);
    std::string_view word = source.substr(0, std::max<size_t>(length, 1));
    source.remove_prefix(word.size());
    if (word.starts_with("ow_") || word.starts_with("OW_")) {
      renamed += word[0] == 'o' ? std::string(prefix) : ascii::upper_case(prefix);
      word.remove_prefix(2);
    }
    renamed += word;
  }
  return renamed;
}

std::string_view storage_type(int32_t dtype) {
  if (dtype == OW_DTYPE_FLOAT16 || dtype == OW_DTYPE_BFLOAT16) return "uint16_t";
  if (dtype == OW_DTYPE_FLOAT64) return "double";
#define OW_MATCH(T) \
  if (dtype == firmware::dtype_of<T>()) return #T;
  OW_MATCH(int8_t)
  OW_MATCH(int16_t)
  OW_MATCH(uint16_t)
  OW_MATCH(int32_t)
  OW_MATCH(uint32_t)
  OW_MATCH(int64_t)
  OW_MATCH(float)
#undef OW_MATCH
  return ow_dtype_bits(dtype) >= 64 ? "uint64_t" : "uint8_t";
}

size_t bytes_of_scalar(std::string_view c_type) {
  return with_scalar(c_type, [](auto value) { return sizeof value; });
}

std::string scalar_literal(std::string_view c_type, const void* value) {
  return with_scalar(c_type, [&](auto number) {
    std::memcpy(&number, value, sizeof number);
    return literal_of(number);
  });
}

std::string wrapped_list(std::span<const std::string> items, std::string_view indent) {
  return wrapped(items.size(), indent, [&](size_t index) { return items[index]; });
}

std::string wrapped_values(std::string_view c_type, std::string_view bytes) {
  const size_t width = bytes_of_scalar(c_type);
  return wrapped(bytes.size() / width, "    ",
                 [&](size_t index) { return scalar_literal(c_type, &bytes[index * width]); });
}

}  // namespace opwright::aot
