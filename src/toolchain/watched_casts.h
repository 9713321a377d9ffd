#pragma once

#include <map>
#include <string>

#include "toolchain/tokenizer.h"

namespace opwright::toolchain {

// The edits, by token, that turn a cast to an integer of up to 32 bits into a WatchedCast:
//
//   static_cast<uint8_t>(n)   uint8_t(n)   WatchedCast<uint8_t>()(n)
//   (uint8_t)n                             WatchedCast<uint8_t>()->*n
//
// It is empty unless `type` is the place of such a cast's type.
std::map<size_t, std::string> watch_cast(const Tokens& tokens, size_t type);

}  // namespace opwright::toolchain
