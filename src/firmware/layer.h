// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED, checked and described alike for every target.
#pragma once

#include <optional>

#include "firmware/kernels/window.h"
#include "firmware/sum_scales.h"

namespace opwright::firmware {

struct LayerShape {
  // A FULLY_CONNECTED is a 1x1 convolution of images of one pixel, with a batch for each row.
  ow_window window;
  int32_t groups;  // of a depthwise layer, its input channels
  // Its weights are [y][x][output channel]. The others' are [output channel][y][x][input channel
  // of the group].
  bool is_depthwise;

  // The weights of one output channel.
  int64_t depth() const {
    return int64_t{window.y.filter} * window.x.filter * (window.input_channels / groups);
  }
  uint64_t multiplies() const;
};

// The sum of (input - input_zero_point) * (weight - weight_zero_point) and the bias is rescaled,
// moved by output_zero_point, and clamped.
struct Layer : LayerShape {
  std::vector<int8_t> weights;   // those of int4 unpacked; none unless they are constant
  std::vector<int64_t> biases;   // for each output channel; zeros unless there are constant ones
  std::vector<ow_scale> scales;  // for each output channel
  int32_t input_zero_point;
  int32_t weight_zero_point;  // zero but in a rare FULLY_CONNECTED
  int32_t output_zero_point;
  Bounds<int32_t> bounds;
  bool has_wide_sums;  // of 64 bits, for ow_rescale_wide; only with int16

  // With the input's zero point taken in, modulo 2^32: for a kernel that sums input * weight, and
  // pads with that zero point.
  std::vector<int32_t> folded_biases() const;
};

LayerShape layer_shape_of(const Operation& operation);
// Of a layer of int8 or int16.
Layer layer_of(const Operation& operation);
// Whether it has an int8 input, constant weights with no zero point, and a constant bias or none.
bool is_plain_int8_layer(const Operation& operation);

// An ADD that a layer can do as it writes its results.
struct Residual {
  Tensor operand;  // the ADD's other input, of the same shape; it may be the layer's own input
  Tensor output;   // the ADD's
  SumScales sum;   // inputs[0] is the layer's result, and inputs[1] the operand
};

// If the follower is such an ADD of int8. The caller that takes it calls absorb_follower.
std::optional<Residual> residual_of(Operation& operation);

}  // namespace opwright::firmware
