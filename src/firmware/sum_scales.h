// The integers of a quantised ADD or SUB, derived as TFLite Micro derives them.
#pragma once

#include "firmware/operation.h"
#include "firmware/quantisation.h"

namespace opwright::firmware {

// With term(x) = rescale((x - zero_point) << left_shift, scale), the result is
// clamp(rescale(term(a) +- term(b), output.scale) + output.zero_point). No shift is positive.
struct SumScales {
  struct Term {
    int32_t zero_point;
    ow_scale scale;
  };
  int32_t left_shift;
  Term inputs[2];
  Term output;
  Bounds<int32_t> bounds;
};

// The input with the coarser scale has this factor, so that its term is only a shift.
inline bool is_half(ow_scale scale) { return scale.multiplier == 1 << 30 && scale.shift == 0; }

// Of an ADD or a SUB of int8 or int16. It does not look at the shapes.
SumScales sum_scales_of(const Operation& operation);

}  // namespace opwright::firmware
