// Host-side tiling. So far it holds only the facts about the chip.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernel_tiling/kernel_tiling.h"
#include "tiling/platform/platform_ascendc.h"
