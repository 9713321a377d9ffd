// Windows over any number of axes, behind those of the batch and the channels.
#pragma once

#include "onnx/call.h"

namespace opwright::onnx {

struct WindowAxis {
  int64_t reach() const { return (taps - 1) * dilation + 1; }
  int64_t places_in(int64_t size) const;

  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t behind;
};

using Window = std::vector<WindowAxis>;

// From the node's strides, dilations and pads.
Window explicit_window(const Call& call, const Dims& taps);

enum AutoPad { kNotSet, kValid, kSameUpper, kSameLower };
AutoPad auto_pad_of(const Call& call);
// Shares a total of padding out to the two sides.
void split_padding(WindowAxis& axis, int64_t total, AutoPad mode);

// With auto_pad too.
Window window_over(const Call& call, const Value& x, const Dims& taps);

// Strides, pads and dilations, for one axis or two.
ir::Settings settings_of(const Window& window);

// For each place and then each tap, an index into the flattened `sizes`, or -1 in the padding.
Dims window_indices(const Window& window, const Dims& sizes);

// The bias may be nothing.
Value convolve(const Value& x, const Value& weights, const Value& bias, const Window& window,
               int64_t groups);
// With the node's attributes.
Value convolve(const Call& call, const Value& x, const Value& weights, const Value& bias);

// The sizes behind the first two.
Dims spatial_dims(const Value& x);

}  // namespace opwright::onnx
