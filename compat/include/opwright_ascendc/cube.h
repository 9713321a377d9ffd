// The cube unit's instructions. The Matmul object is in lib/matmul_intf.h.
#pragma once

#include "opwright_ascendc/cube_intrinsics.h"
#include "opwright_ascendc/fixpipe.h"
#include "opwright_ascendc/fractal_copy.h"
#include "opwright_ascendc/mmad.h"
#include "opwright_ascendc/patches.h"
