// The instructions behind the high-level library. Each checks its operands, and then runs SIMD
// routines where there are some, or else the reference. They throw on a fault.
#pragma once

#include "aicore/core.h"
#include "opwright/isa/library.h"

namespace opwright::aicore {

// softmax.cpp
void softmax(Core& core, const ow_softmax_rows& instruction);
void softmax_gradient(Core& core, const ow_softmax_gradient_rows& instruction);

// normalize.cpp
void normalize(Core& core, const ow_normalization& instruction);

// axis.cpp
void reduce_axis(Core& core, const ow_axis_reduction& instruction);
void accumulate(Core& core, const ow_running_sum& instruction);
void rank(Core& core, const ow_ranking& instruction);

// rowwise.cpp
void rescale(Core& core, const ow_rescaling& instruction);
void mask_out(Core& core, const ow_masking& instruction);
void gate(Core& core, const ow_gating& instruction);
void pad(Core& core, const ow_padding& instruction);

}  // namespace opwright::aicore
