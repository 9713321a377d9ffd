#pragma once

#include "toolchain/compiler.h"

namespace opwright::toolchain {

// Does what the vendor's compiler does with these arguments. Throws if that fails.
void drive(const Compiler& compiler, const Command& arguments);

}  // namespace opwright::toolchain
