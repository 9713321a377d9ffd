// A layer of int8 as the DSP kernels take it.
#pragma once

#include "aot/dsp/rescaling.h"
#include "firmware/layer.h"

namespace opwright::aot::dsp {

struct Filter {
  int32_t channel;
  std::vector<int8_t> weights;  // [y][x][input channel of the group]
  uint32_t bias;                // with the input's zero point taken in
  Factor factor;
  int64_t reach;  // no sum, with its bias, is further from zero
};

struct Layer {
  firmware::ow_window window;  // an image of one column is taken as one row
  int32_t groups;
  int32_t input_zero_point;
  Rounding rounding;
  std::vector<Filter> filters;
  uint64_t multiplies;
};

// None for other types, for sums that could overflow, and for scales of a half or more.
std::optional<Layer> layer_of(const firmware::Operation& operation);

// The operands of SMLAD.
inline uint32_t halves(int32_t low, int32_t high) {
  return static_cast<uint16_t>(low) | static_cast<uint32_t>(high) << 16;
}

// Each of these returns false, having done nothing, for what it leaves to others.
bool lower_convolution(firmware::Operation& operation, Layer layer);
bool lower_depthwise(firmware::Operation& operation, const Layer& layer);

}  // namespace opwright::aot::dsp
