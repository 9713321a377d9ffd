// Where a filter or a pool slides over an image whose channels come last.
#pragma once

#include "firmware/kernels/window.h"
#include "firmware/operation.h"

namespace opwright::firmware {

// From a LiteRT operator's padding, strides and dilations, and the PAD that was fused into it.
// Throws unless the input and the output have four axes, and the sizes that follow from those.
ow_window window_of(const Operation& operation, int64_t filter_height, int64_t filter_width);

// Whether a window reaches beyond the input.
bool is_padded(const ow_axis& axis);

// For a kernel that writes pixels in order, `pixels` at a time, and has read all that they need
// before it writes any of them: how many bytes before its input its output must start.
size_t lead_of(const ow_window& window, size_t element_bytes, int64_t pixels = 1);

}  // namespace opwright::firmware
