#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opwright::toolchain {

// The source as UTF-8, if a compiler would misread it as it is: UTF-16, or GBK with a character
// whose second byte is a backslash, which at the end of a comment swallows the next line.
std::optional<std::string> repair_encoding(std::string_view source);

}  // namespace opwright::toolchain
