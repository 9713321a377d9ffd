#include "firmware/filter.h"
#include "firmware/kernels/transposed_convolution.h"
#include "firmware/layer_lowerings.h"
#include "firmware/window.h"

namespace opwright::firmware {
namespace {

// The padding is that of the convolution from the output back to the input.
ow_axis axis_of(const Operation& operation, int axis) {
  const int64_t stride = operation.whole(axis == 1 ? "stride_h" : "stride_w");
  const int64_t input = operation.input(2).dim(axis);
  const int64_t filter = operation.input(1).dim(axis);
  const int64_t output = operation.output().dim(axis);
  require(stride > 0 && stride < (1 << 30) / (input + filter + 1), "its stride {} is out of range",
          stride);
  const bool is_same = operation.whole("padding") == kSamePadding;
  const int64_t steps = (output + stride - (is_same ? 1 : filter)) / stride;
  const int64_t before = std::max<int64_t>((steps - 1) * stride + filter - output, 0) / 2;
  const auto narrow = [](int64_t size) { return static_cast<int32_t>(size); };
  return {narrow(input), narrow(output), narrow(filter), narrow(stride), 1, narrow(before)};
}

Kernel kernel_for(int32_t dtype, bool is_wide) {
#define OW_TRANSPOSED(...) OW_KERNEL((ow_convolve_transposed<__VA_ARGS__>))
  if (dtype == OW_DTYPE_FLOAT32)
    return OW_TRANSPOSED(float, float, float, ow_dots<float, float, float, 0>, ow_finish_real);
  if (dtype == OW_DTYPE_INT8)
    return OW_TRANSPOSED(int8_t, int8_t, uint32_t, ow_dots<int8_t, int8_t, uint32_t, 1>, ow_finish);
  if (is_wide) return OW_TRANSPOSED(int16_t, int8_t, uint64_t, ow_wide_dots, ow_finish_wide);
  return OW_TRANSPOSED(int16_t, int8_t, uint32_t, ow_dots<int16_t, int8_t, uint32_t, 0>, ow_finish);
}

}  // namespace

// Its input 0 repeats the output's shape, and is not read.
void lower_transposed_convolution(Operation& operation) {
  const Tensor& input = operation.input(2);
  const Tensor& output = operation.output();
  Tensor filter = operation.input(1);
  Tensor bias = operation.optional_input(3);
  require_rank(input, 4);
  require_rank(filter, 4);
  require_dtype(output, input.dtype());
  require_rank(output, 4);
  require_dims(output, {input.dim(0), output.dim(1), output.dim(2), filter.dim(0)});
  require_dims(filter, {filter.dim(0), filter.dim(1), filter.dim(2), input.dim(3)});
  require(filter.count() > 0, "its weights are empty");
  if (input.dtype() == OW_DTYPE_INT16 && bias.dtype() == OW_DTYPE_INT16)
    bias = operation.constant("biases", bias.values<int64_t>());
  check_filter(input, filter, bias, filter.dim(0));
  if (output.count() == 0) return;

  const bool is_int8 = input.dtype() == OW_DTYPE_INT8;
  const bool is_wide = input.dtype() == OW_DTYPE_INT16 && bias.dtype() != OW_DTYPE_INT32;
  std::vector<ow_scale> scales;
  if (input.dtype() != OW_DTYPE_FLOAT32) scales = channel_scales(input, filter, output, 0);
  if (is_wide) require_wide_scales(scales);
  ow_transposed_layer parameters = {
      {1, axis_of(operation, 1), axis_of(operation, 2), static_cast<int32_t>(input.dim(3)),
       static_cast<int32_t>(output.dim(3))},
      {static_cast<int32_t>(filter.count() / filter.dim(0)), is_int8 ? input.zero_point() : 0, 0},
      result_of(operation.whole("fused_activation_function"), output,
                is_int8 ? output.zero_point() : 0)};
  const Tensor table = scale_table(operation, scales, parameters.result);
  operation.count_multiplies(input.count() / input.dim(3) * filter.count());
  if (filter.dtype() == OW_DTYPE_INT4)
    filter = operation.constant("weights", filter.values<int8_t>());
  const int64_t batches = input.dim(0);
  operation.call(
      kernel_for(input.dtype(), is_wide), parameters,
      {in_parts(input, batches), in(filter), in(bias), in(table), out_parts(output, batches)},
      {batches});
}

}  // namespace opwright::firmware
