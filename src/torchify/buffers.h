#pragma once

#include "torchify/operator.h"

namespace opwright::torchify {

// Gives each pointer of the launch its role, by what the host copies, and each tensor its type.
// Puts the options' expressions in the place of the host's.
void find_buffers(Operator& op, const Options& options);

}  // namespace opwright::torchify
