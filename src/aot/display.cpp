#include "aot/display.h"

#include <algorithm>
#include <string_view>

namespace opwright::aot {
namespace {

// The bytes of the first character, or zero if it is malformed or not for print.
size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= ' ' && first != 0x7F ? 1 : 0;
  const size_t length = __builtin_clz(~(uint32_t{first} << 24));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr uint32_t kLowest[] = {0xA0, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || (code & 0xFFFE) == 0xFFFE;
  return code >= kLowest[length - 2] && code <= 0x10FFFF && !is_reserved ? length : 0;
}

}  // namespace

std::string grouped(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string printable(const std::string& text) {
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = printable_length(rest);
    result += length == 0 ? "?" : rest.substr(0, length);
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace opwright::aot
