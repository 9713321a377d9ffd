#pragma once

#include "opwright/matmul_tiling.h"

namespace opwright::oplib {

ow_matmul_tiling tile_matmul(const ow_matmul_request& request);

}  // namespace opwright::oplib
