// Ascend C, as a thin typed layer over opwright's instruction set. Freestanding C++17.
#pragma once

#if __cplusplus < 201703L
#error "Ascend C needs -std=c++17 or later."
#endif

#include <cstddef>
#include <cstdint>

// Projects give sizes and types as -DM=64 or -DT=half. Here those letters name other things.
#pragma push_macro("F")
#pragma push_macro("M")
#pragma push_macro("N")
#pragma push_macro("S")
#pragma push_macro("T")
#pragma push_macro("U")
#undef F
#undef M
#undef N
#undef S
#undef T
#undef U

#include "kernel_tiling/kernel_tiling.h"
#include "opwright_ascendc/cast.h"
#include "opwright_ascendc/compare.h"
#include "opwright_ascendc/copy.h"
#include "opwright_ascendc/cube.h"
#include "opwright_ascendc/elementwise.h"
#include "opwright_ascendc/functions.h"
#include "opwright_ascendc/intrinsics.h"
#include "opwright_ascendc/library.h"
#include "opwright_ascendc/operators.h"
#include "opwright_ascendc/permute.h"
#include "opwright_ascendc/pipe.h"
#include "opwright_ascendc/reduce.h"
#include "opwright_ascendc/scalar.h"
#include "opwright_ascendc/sort.h"
#include "opwright_ascendc/sync.h"
#include "opwright_ascendc/system.h"
#include "opwright_ascendc/tensor_list.h"

#pragma pop_macro("F")
#pragma pop_macro("M")
#pragma pop_macro("N")
#pragma pop_macro("S")
#pragma pop_macro("T")
#pragma pop_macro("U")
