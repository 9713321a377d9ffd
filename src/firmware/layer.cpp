#include "firmware/layer.h"

#include "firmware/filter.h"
#include "firmware/window.h"

namespace opwright::firmware {
namespace {

bool is_dense(const Operation& operation) { return operation.key() == "FULLY_CONNECTED"; }

LayerShape dense_shape_of(const Operation& operation) {
  const Tensor& filter = operation.input(1);
  const Tensor& output = operation.output();
  require_rank(filter, 2);
  if (operation.has("weights_format") && operation.whole("weights_format") != 0)
    fail(OW_UNSUPPORTED, "shuffled weights are not supported");
  const int64_t rows = operation.input(0).count() / filter.dim(1);
  require(rows * filter.dim(1) == operation.input(0).count() && output.dim(-1) == filter.dim(0) &&
              rows * filter.dim(0) == output.count(),
          "its weights {} do not lead from {} to {}", describe(filter.type),
          describe(operation.input(0).type), describe(output.type));
  return {{static_cast<int32_t>(rows), kPointAxis, kPointAxis, static_cast<int32_t>(filter.dim(1)),
           static_cast<int32_t>(filter.dim(0))},
          1,
          false};
}

LayerShape convolution_shape_of(const Operation& operation) {
  const Tensor& filter = operation.input(1);
  require_rank(filter, 4);
  const ow_window window = window_of(operation, filter.dim(1), filter.dim(2));
  const bool is_depthwise = operation.key() == "DEPTHWISE_CONV_2D";
  const int64_t group_inputs = filter.dim(is_depthwise ? 0 : 3);
  const int64_t groups = window.input_channels / group_inputs;
  require(groups > 0 && groups * group_inputs == window.input_channels &&
              (!is_depthwise || group_inputs == 1) && window.output_channels % groups == 0 &&
              filter.dim(is_depthwise ? 3 : 0) == window.output_channels,
          "its filter {} does not lead from {} channels to {}", describe(filter.type),
          window.input_channels, window.output_channels);
  return {window, static_cast<int32_t>(groups), is_depthwise};
}

}  // namespace

uint64_t LayerShape::multiplies() const {
  return static_cast<uint64_t>(depth()) * window.batches * window.y.output * window.x.output *
         window.output_channels;
}

std::vector<int32_t> Layer::folded_biases() const {
  std::vector<int64_t> sums = biases;
  const int64_t each = depth();
  for (int64_t i = 0; i < std::ssize(weights); ++i)
    sums[is_depthwise ? i % window.output_channels : i / each] -=
        int64_t{input_zero_point} * (weights[i] - weight_zero_point);
  return {sums.begin(), sums.end()};
}

LayerShape layer_shape_of(const Operation& operation) {
  require(operation.input(1).count() > 0, "its weights are empty");
  require_dtype(operation.output(), operation.input(0).dtype());
  const LayerShape shape =
      is_dense(operation) ? dense_shape_of(operation) : convolution_shape_of(operation);
  check_filter(operation.input(0), operation.input(1), operation.optional_input(2),
               shape.window.output_channels);
  return shape;
}

Layer layer_of(const Operation& operation) {
  Layer layer = {};
  static_cast<LayerShape&>(layer) = layer_shape_of(operation);
  const Tensor& input = operation.input(0);
  const Tensor& filter = operation.input(1);
  const Tensor& bias = operation.optional_input(2);
  const Tensor& output = operation.output();
  const int32_t channels = layer.window.output_channels;
  if (filter.is_constant()) layer.weights = filter.values<int8_t>();
  layer.biases = bias.is_constant() ? bias.values<int64_t>() : std::vector<int64_t>(channels);
  if (is_dense(operation) && !filter.is_per_channel()) {
    layer.scales.assign(channels, tensor_scale(input, filter, output.scale()));
    layer.weight_zero_point = filter.zero_point();
  } else {
    layer.scales = channel_scales(input, filter, output, layer.is_depthwise ? 3 : 0);
  }
  // TFLite Micro's convolutions of int16 ignore zero points.
  if (is_dense(operation) || input.dtype() == OW_DTYPE_INT8) {
    layer.input_zero_point = input.zero_point();
    layer.output_zero_point = output.zero_point();
  }
  layer.bounds = quantised_bounds(operation.whole("fused_activation_function"), output);
  layer.has_wide_sums = has_wide_sums(operation, input, bias);
  if (layer.has_wide_sums) require_wide_scales(layer.scales);
  return layer;
}

bool is_plain_int8_layer(const Operation& operation) {
  const Tensor& filter = operation.input(1);
  const Tensor& bias = operation.optional_input(2);
  return operation.input(0).dtype() == OW_DTYPE_INT8 && operation.input(0).count() > 0 &&
         operation.output().count() > 0 && filter.is_constant() &&
         (!is_dense(operation) || filter.is_per_channel() || filter.zero_point() == 0) &&
         (!bias.is_present() || bias.is_constant());
}

std::optional<Residual> residual_of(Operation& operation) {
  const Operation* add = operation.follower();
  if (add == nullptr || add->key() != "ADD" || add->inputs().size() != 2 ||
      add->outputs().size() != 1)
    return {};
  const Tensor& result = operation.output();
  const auto is_like_result = [&](const Tensor& tensor) {
    return tensor.dtype() == OW_DTYPE_INT8 && tensor.dims() == result.dims();
  };
  const bool is_first = add->inputs()[0].buffer == result.buffer;
  const Tensor& operand = add->inputs()[is_first ? 1 : 0];
  if (operand.buffer == result.buffer || !is_like_result(result) || !is_like_result(operand) ||
      !is_like_result(add->output()))
    return {};
  try {
    Residual residual = {operand, add->output(), sum_scales_of(*add)};
    if (!is_first) std::swap(residual.sum.inputs[0], residual.sum.inputs[1]);
    return residual;
  } catch (const Error&) {
    return {};  // the ADD's own lowering reports it, under its own name
  }
}

}  // namespace opwright::firmware
