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

// Whether an error is one of our headers' static assertions against a form that is valid on the
// chip.
bool refuses_valid_form(std::string_view compiler_errors);

}  // namespace opwright::toolchain
