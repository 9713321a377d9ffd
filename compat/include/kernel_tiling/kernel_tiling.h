// The tiling structures of the cube unit and the high-level library, as kernels see them.
#pragma once

#include "kernel_tiling/cube_tiling.h"
#include "kernel_tiling/library_tiling.h"
