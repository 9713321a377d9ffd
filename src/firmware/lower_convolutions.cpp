#include <algorithm>

#include "firmware/kernels/convolution.h"
#include "firmware/kernels/depthwise.h"
#include "firmware/layer.h"
#include "firmware/layer_lowerings.h"
#include "firmware/window.h"

namespace opwright::firmware {
namespace {

Layer any_layer_of(const Operation& operation) {
  if (operation.input(0).dtype() != OW_DTYPE_FLOAT32) return layer_of(operation);
  Layer layer = {};
  static_cast<LayerShape&>(layer) = layer_shape_of(operation);
  return layer;
}

ow_result result_of(const Operation& operation, const Layer& layer) {
  return firmware::result_of(operation.whole("fused_activation_function"), operation.output(),
                             layer.output_zero_point);
}

Tensor unpacked_filter(Operation& operation) {
  const Tensor& filter = operation.input(1);
  if (filter.dtype() != OW_DTYPE_INT4) return filter;
  return operation.constant("weights", filter.values<int8_t>());
}

void trail_input(Operation& operation, size_t lead) {
  const Tensor& input = operation.input(0);
  if (std::ranges::count(operation.inputs(), input.buffer, &Tensor::buffer) == 1)
    operation.may_trail(input, lead);
}

// For ow_packed_dots.
std::vector<uint16_t> packed_weights(const Layer& layer) {
  const int64_t depth = layer.depth();
  std::vector<uint16_t> packed((layer.window.output_channels + 3) / 4 * depth);
  for (int64_t i = 0; i < std::ssize(layer.weights); ++i) {
    const int64_t row = i / depth;
    packed[row / 4 * depth + i % depth] |= (layer.weights[i] & 15) << (row % 4 * 4);
  }
  return packed;
}

struct Kernels {
  Kernel dense;
  Kernel convolve;
};

#define OW_KERNELS(...) \
  { OW_KERNEL((ow_dense<__VA_ARGS__>)), OW_KERNEL((ow_convolve<__VA_ARGS__>)) }

Kernels kernels_for(int32_t dtype, bool is_wide, bool has_offsets, bool is_packed) {
  if (dtype == OW_DTYPE_FLOAT32)
    return OW_KERNELS(float, float, float, ow_dots<float, float, float, 0>, ow_finish_real);
  if (is_packed) return OW_KERNELS(int8_t, uint16_t, uint32_t, ow_packed_dots, ow_finish);
  if (dtype == OW_DTYPE_INT8 && has_offsets)
    return OW_KERNELS(int8_t, int8_t, uint32_t, ow_offset_dots<int8_t, uint32_t>, ow_finish);
  if (dtype == OW_DTYPE_INT8)
    return OW_KERNELS(int8_t, int8_t, uint32_t, ow_dots<int8_t, int8_t, uint32_t, 0>, ow_finish);
  if (is_wide && has_offsets)
    return OW_KERNELS(int16_t, int8_t, uint64_t, ow_offset_dots<int16_t, uint64_t>, ow_finish_wide);
  if (is_wide) return OW_KERNELS(int16_t, int8_t, uint64_t, ow_wide_dots, ow_finish_wide);
  if (has_offsets)
    return OW_KERNELS(int16_t, int8_t, uint32_t, ow_offset_dots<int16_t, uint32_t>, ow_finish);
  return OW_KERNELS(int16_t, int8_t, uint32_t, ow_dots<int16_t, int8_t, uint32_t, 0>, ow_finish);
}

bool is_covered(const ow_axis& axis) {
  return axis.filter == axis.input && axis.before == 0 && axis.output == 1 &&
         (axis.dilation == 1 || axis.filter == 1);
}

// Whether the input is already the patches, one after another.
bool is_dense(const LayerShape& layer) {
  const ow_window& window = layer.window;
  return layer.groups == 1 &&
         (is_pointwise(window.y) ? is_pointwise(window.x) || is_covered(window.x)
                                 : is_covered(window.y) && is_covered(window.x));
}

template <int Lanes, int Step>
Kernel depthwise_kernel(int32_t dtype, bool is_wide);

#define OW_DEPTHWISE_KERNEL(Lanes, Step)                                                      \
  template <>                                                                                 \
  Kernel depthwise_kernel<Lanes, Step>(int32_t dtype, bool is_wide) {                         \
    if (dtype == OW_DTYPE_FLOAT32)                                                            \
      return OW_KERNEL((ow_depthwise<float, float, float, Lanes, Step, ow_finish_real>));     \
    if (dtype == OW_DTYPE_INT8)                                                               \
      return OW_KERNEL((ow_depthwise<int8_t, int8_t, uint32_t, Lanes, Step, ow_finish>));     \
    if (!is_wide)                                                                             \
      return OW_KERNEL((ow_depthwise<int16_t, int8_t, uint32_t, Lanes, Step, ow_finish>));    \
    return OW_KERNEL((ow_depthwise<int16_t, int8_t, uint64_t, Lanes, Step, ow_finish_wide>)); \
  }
OW_DEPTHWISE_KERNEL(4, 1)
OW_DEPTHWISE_KERNEL(4, 0)
OW_DEPTHWISE_KERNEL(1, 0)

}  // namespace

void lower_convolution(Operation& operation) {
  const Layer layer = any_layer_of(operation);
  const ow_window& window = layer.window;
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  if (output.count() == 0) return;
  const bool is_plain = is_plain_int8_layer(operation);
  const bool is_packed =
      is_plain && operation.input(1).dtype() == OW_DTYPE_INT4 && layer.groups == 1;
  const bool has_zero_points = layer.input_zero_point != 0 || layer.weight_zero_point != 0;
  const Kernels kernels =
      kernels_for(input.dtype(), layer.has_wide_sums, has_zero_points && !is_plain, is_packed);
  const int32_t depth = layer.depth();
  ow_neurons neurons = {{depth, layer.input_zero_point, layer.weight_zero_point},
                        result_of(operation, layer),
                        is_packed ? depth : std::min(4, window.output_channels) * depth};
  std::vector<Argument> arguments = {
      in(input),
      in(is_packed ? operation.constant("weights", packed_weights(layer))
                   : unpacked_filter(operation)),
      in(is_plain && has_zero_points ? operation.constant("biases", layer.folded_biases())
                                     : operation.optional_input(2)),
      in(scale_table(operation, layer.scales, neurons.result)), out(output)};

  const size_t element = output.bytes() / output.count();
  const size_t pixel = window.output_channels * element;
  size_t lead = lead_of(window, element);
  if (is_dense(layer)) {
    const int32_t rows = output.count() / window.output_channels;
    operation.call(kernels.dense, ow_dense_layer{rows, window.output_channels, neurons}, arguments);
    lead += pixel;
  } else {
    arguments.push_back(out(operation.scratch(depth * element)));
    operation.call(kernels.convolve,
                   ow_convolution{window, window.input_channels / layer.groups,
                                  window.output_channels / layer.groups, neurons},
                   arguments);
    if (layer.groups > 1) lead += pixel;
  }
  trail_input(operation, lead);
  operation.count_multiplies(layer.multiplies());
}

void lower_depthwise(Operation& operation) {
  const Layer layer = any_layer_of(operation);
  const ow_window& window = layer.window;
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  if (output.count() == 0) return;
  ow_depthwise_layer parameters = {window, window.output_channels / window.input_channels,
                                   layer.input_zero_point, result_of(operation, layer)};
  const Tensor scales = scale_table(operation, layer.scales, parameters.result);
  auto* kernel_for = depthwise_kernel<1, 0>;
  if (parameters.multiplier % 4 == 0) kernel_for = depthwise_kernel<4, 0>;
  if (parameters.multiplier == 1 && window.input_channels % 4 == 0)
    kernel_for = depthwise_kernel<4, 1>;
  operation.call(kernel_for(input.dtype(), layer.has_wide_sums), parameters,
                 {in(input), in(unpacked_filter(operation)), in(operation.optional_input(2)),
                  in(scales), out(output)});
  // With no multiplier, a result can only replace inputs of channels that are done.
  const size_t element = output.bytes() / output.count();
  const size_t pixel = parameters.multiplier == 1 ? 0 : window.output_channels * element;
  trail_input(operation, lead_of(window, element) + pixel);
  operation.count_multiplies(layer.multiplies());
}

}  // namespace opwright::firmware
