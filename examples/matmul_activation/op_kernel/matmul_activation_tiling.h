#pragma once

#include "kernel_tiling/kernel_tiling.h"

// The tiling keys. TILING_KEY_IS takes numbers, so these are macros.
#define KEY_RELU 1
#define KEY_GELU 2
#define KEY_SILU 3

struct MatmulActivationTiling {
  TCubeTiling product;
};
