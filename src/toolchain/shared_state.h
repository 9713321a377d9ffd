// On the chip each core has its own statics, and here all would share them. So device code that
// could tell is refused.
#pragma once

#include <vector>

#include "toolchain/tokenizer.h"

namespace opwright::toolchain {

enum class LocalStatic { kHarmless, kMustBeConstant };

// Takes the word `static` in a function. Throws if it declares a mutable variable.
LocalStatic check_local_static(const Tokens& tokens, size_t keyword);

// Throws if one of the bodies, given by their opening braces, assigns to a global or to a static
// member. Tokens cannot tell which declaration a name means, so a name that has another is let
// pass.
void refuse_shared_writes(const Tokens& tokens, const std::vector<size_t>& bodies);

}  // namespace opwright::toolchain
