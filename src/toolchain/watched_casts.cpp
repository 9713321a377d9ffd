#include "toolchain/watched_casts.h"

#include <fmt/format.h>

#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

// After anything else a cast may be the operand of a tighter operator, or no cast at all.
bool starts_expression(const Token& before) {
  return is_one_of(before.text, {"=", ",", "(", "{", "[", "?", "return"});
}

}  // namespace

std::map<size_t, std::string> watch_cast(const Tokens& tokens, size_t type) {
  if (!is_one_of(tokens[type].text,
                 {"uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t"}))
    return {};
  const std::string watcher = fmt::format(" ::opwright::WatchedCast<{}>()", tokens[type].text);
  const Token& next = tokens[type + 2];
  if (tokens[type - 2] == "static_cast" && tokens[type + 1] == ">")
    return {{type - 2, watcher}, {type - 1, " "}, {type, " "}, {type + 1, " "}};
  if (tokens[type + 1] == "(" && !is_one_of(next.text, {")", "*", "&"}) &&
      starts_expression(tokens[type - 1]))
    return {{type, watcher}};
  if (tokens[type - 1] == "(" && tokens[type + 1] == ")" && starts_expression(tokens[type - 2]) &&
      (next.is_word() || next == "(")) {
    return {{type - 1, " "}, {type, watcher}, {type + 1, "->*"}};
  }
  return {};
}

}  // namespace opwright::toolchain
