// Host-side tiling for the cube unit and the high-level library. Needs only C++11.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "graph/tensor.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "tiling/library_tiling.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
