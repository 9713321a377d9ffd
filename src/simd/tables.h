// Each family fills its part of a table, for the target that Highway has chosen at that moment.
#pragma once

#include "simd/routines.h"

namespace opwright::simd {

void add_gemm(Routines& table);
void add_elementwise(Routines& table);
void add_functions(Routines& table);
void add_row_passes(Routines& table);
void add_conversions(Routines& table);
void add_comparisons(Routines& table);
void add_reductions(Routines& table);
void add_streaming(Routines& table);

}  // namespace opwright::simd
