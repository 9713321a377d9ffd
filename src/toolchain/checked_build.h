// Under `opwright check`, kernels are compiled a second way: by clang, whose integer sanitizers g++
// lacks, and with the core library as their handlers.
#pragma once

#include <optional>

#include "toolchain/process.h"

namespace opwright::toolchain {

// OPWRIGHT_CLANG, else clang++ or the newest clang++-N on PATH.
std::optional<fs::path> find_checking_compiler();

Command checked_build_flags();

// So that they are not those of a sanitizer runtime, which the program may have too.
void rename_integer_handlers(const fs::path& object);

}  // namespace opwright::toolchain
