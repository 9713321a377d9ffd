// Decides which of the host's variables the operator takes from its caller.
//
// A variable is a free size if it is a factor of an input's size, and the kernel learns its value
// from the launch. If the kernel has the size compiled in, or is never told, it stays as it is.
#pragma once

#include "torchify/operator.h"

namespace opwright::torchify {

// Fills in the sizes, the scalars, and the tensors' shapes.
void find_sizes(Operator& op, const Options& options);

}  // namespace opwright::torchify
