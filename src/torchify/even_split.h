// Many kernels divide a length among cores and tiles, and drop what is left over in silence:
//
//   per_core = length / GetBlockNum();   per_tile = per_core / 16;   DataCopy(to, from, per_tile);
//
// Where neither tiling nor kernel has any way to treat a remainder, the operator must refuse one.
#pragma once

#include "torchify/operator.h"

namespace opwright::torchify {

// Sets the multiple of each free size. Variables are followed by their bare names.
void find_multiples(Operator& op);

}  // namespace opwright::torchify
