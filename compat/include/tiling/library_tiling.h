// Host-side tiling and temporary sizes for the high-level library. Needs only C++11.
#pragma once

#include "tiling/library/elementwise.h"
#include "tiling/library/normalization.h"
#include "tiling/library/rearrangement.h"
#include "tiling/library/reduction.h"
#include "tiling/library/softmax.h"
