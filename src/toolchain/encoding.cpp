#include "toolchain/encoding.h"

#include <iconv.h>

#include <cstdint>

namespace opwright::toolchain {
namespace {

std::optional<std::string> to_utf8(std::string_view source, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string result(2 * source.size(), '\0');
  char* in = const_cast<char*>(source.data());
  char* out = result.data();
  size_t in_left = source.size();
  size_t out_left = result.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  result.resize(result.size() - out_left);
  return result;
}

bool has_backslash_after_high_byte(std::string_view source) {
  for (size_t at = source.find('\\', 1); at != std::string_view::npos;
       at = source.find('\\', at + 1)) {
    if ((source[at - 1] & 0x80) != 0) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> repair_encoding(std::string_view source) {
  if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF"))
    return to_utf8(source, "UTF-16");
  if (!has_backslash_after_high_byte(source) || to_utf8(source, "UTF-8")) return std::nullopt;
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  return to_utf8(source, "GB18030");
}

}  // namespace opwright::toolchain
