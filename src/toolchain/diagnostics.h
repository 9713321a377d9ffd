#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opwright::toolchain {

// If a compiler stumbled over valid names that opwright lacks, says so in a line for each, to stand
// in for the errors that follow from them. `unsupported` lists the names; one that ends in * is a
// prefix, and # starts a comment.
std::optional<std::string> explain_unsupported(std::string_view compiler_errors,
                                               const std::string& unsupported);

}  // namespace opwright::toolchain
