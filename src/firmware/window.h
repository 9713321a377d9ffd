// Where a filter or a pool slides over an image whose channels come last.
#pragma once

#include "firmware/kernels/window.h"
#include "firmware/operation.h"

namespace opwright::firmware {

// From a LiteRT operator's padding, strides and dilations, and the PAD that was fused into it.
// Throws unless the input and the output have four axes, and the sizes that follow from those.
ow_window window_of(const Operation& operation, int64_t filter_height, int64_t filter_width);

// The value of the option `padding` that keeps an image's size.
inline constexpr int64_t kSamePadding = 0;
// Of an image and a filter of one pixel.
inline constexpr ow_axis kPointAxis = {1, 1, 1, 1, 1, 0};

// The inputs from a window's first tap to its last.
inline int32_t reach_of(const ow_axis& axis) { return (axis.filter - 1) * axis.dilation + 1; }
// Whether each output reads just the input at its own place.
bool is_pointwise(const ow_axis& axis);
// Whether a window reaches beyond the input.
bool is_padded(const ow_axis& axis);

// These describe the same layer, with its weights in the same order.
// An image of one column becomes one row.
ow_window lengthwise(ow_window window);
// The pixels of a pointwise layer become one long row.
ow_window flattened(const ow_window& window);
// A stride or a dilation that is never taken becomes 1.
ow_window without_idle_steps(ow_window window);

// For a kernel that writes pixels in order, `pixels` at a time, and has read all that they need
// before it writes any of them: how many bytes before its input its output must start.
size_t lead_of(const ow_window& window, size_t element_bytes, int64_t pixels = 1);

}  // namespace opwright::firmware
