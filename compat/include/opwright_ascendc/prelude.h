// What the compiler driver includes before every kernel source: the built-in names, and what the
// rewritten code calls.
#pragma once

#define OPWRIGHT_REWRITES_KERNELS 1
#define __global__ __global__
// Old projects define this themselves, in just these words.
// clang-format off
#define __aicore__ [aicore]
// clang-format on
#define __kfc_workspace__ __kfc_workspace__
#define __cube__ __opwright_block_shape(OW_BLOCK_CUBE)
#define __mix__(cubes, vectors) __opwright_block_shape(::opwright::block_shape(cubes, vectors))

#include "opwright/isa/instructions.h"
#include "opwright/launch.h"
#include "opwright_ascendc/architecture.h"
#include "opwright_ascendc/block_shape.h"
#include "opwright_ascendc/keywords.h"
#ifdef OPWRIGHT_CHECKED_BUILD
#include "opwright_ascendc/watched_cast.h"
#endif

namespace opwright {

constexpr ow_block_shape block_shape(int cubes, int vectors) {
  if (cubes == 0 || vectors == 0) return cubes == 0 ? OW_BLOCK_VECTOR : OW_BLOCK_CUBE;
  return vectors == 1 ? OW_BLOCK_CUBE_AND_VECTOR : OW_BLOCK_CUBE_AND_TWO_VECTORS;
}

}  // namespace opwright
