#pragma once

#include "toolchain/process.h"

namespace opwright::toolchain {

// Runs `compiler FLAGS -E source`. Files that the compiler would misread are replaced by repaired
// copies, which the output and the dependency file do not show. Each of `flags` has its value as a
// separate argument.
Outcome preprocess(const Command& compiler, const Command& flags, const std::string& source);

}  // namespace opwright::toolchain
