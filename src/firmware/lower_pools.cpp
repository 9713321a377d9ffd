#include "firmware/kernels/pool.h"
#include "firmware/layer_lowerings.h"
#include "firmware/window.h"

namespace opwright::firmware {
namespace {

// Four channels at a time, if they allow it.
#define OW_POOL(T, Sum, ...)                                                     \
  (window.input_channels % 4 == 0 ? OW_KERNEL((ow_pool<T, Sum, 4, __VA_ARGS__>)) \
                                  : OW_KERNEL((ow_pool<T, Sum, 1, __VA_ARGS__>)))

Kernel max_kernel(int32_t dtype, const ow_window& window) {
  if (dtype == OW_DTYPE_INT8)
    return OW_POOL(int8_t, int32_t, ow_pool_greater<int32_t>, ow_pool_most);
  if (dtype == OW_DTYPE_INT16)
    return OW_POOL(int16_t, int32_t, ow_pool_greater<int32_t>, ow_pool_most);
  return OW_POOL(float, float, ow_pool_greater<float>, ow_pool_real_most);
}

Kernel average_kernel(int32_t dtype, const ow_window& window) {
  if (dtype == OW_DTYPE_FLOAT32)
    return OW_POOL(float, float, ow_pool_add<float>, ow_pool_real_mean);
  const int64_t terms = int64_t{std::min(window.y.filter, window.y.input)} *
                        std::min(window.x.filter, window.x.input);
  if (terms >= int64_t{255} << (24 - ow_dtype_bits(dtype)))
    fail(OW_UNSUPPORTED, "the sum of its {} values may not fit 32 bits", terms);
  if (dtype == OW_DTYPE_INT8) return OW_POOL(int8_t, int32_t, ow_pool_add<int32_t>, ow_pool_mean);
  return OW_POOL(int16_t, int32_t, ow_pool_add<int32_t>, ow_pool_mean);
}

Kernel l2_kernel(int32_t dtype, const ow_window& window) {
  if (dtype != OW_DTYPE_FLOAT32) refuse_type(dtype);
  return OW_POOL(float, float, ow_pool_add_square, ow_pool_root);
}

// Without the taps that lie in the padding for every output.
ow_axis trimmed(ow_axis axis) {
  const int32_t before = std::min(axis.before, (axis.output - 1) * axis.stride);
  axis.filter = std::min(axis.filter - (axis.before - before), before + axis.input);
  axis.before = before;
  return axis;
}

// A window as wide as the image reads one run of pixels, which spares the loop over rows.
ow_window with_rows_joined(ow_window window) {
  const ow_axis y = window.y;
  const int32_t width = window.x.input;
  if (window.x.filter != width || window.x.before != 0 || window.x.output != 1 ||
      y.filter > y.input || y.stride > y.input)
    return window;
  window.x = {y.input * width, y.output, y.filter * width, y.stride * width, 1, y.before * width};
  window.y = kPointAxis;
  return window;
}

}  // namespace

ow_window pool_window_of(const Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  with_type<int8_t, int16_t, float>(input.dtype(), []<typename> {});
  require_dtype(output, input.dtype());
  const ow_window window =
      window_of(operation, operation.whole("filter_height"), operation.whole("filter_width"));
  require(window.input_channels == window.output_channels,
          "its input has {} channels, but its output {}", window.input_channels,
          window.output_channels);
  const bool is_real = input.dtype() == OW_DTYPE_FLOAT32;
  require(is_real || (std::abs(input.scale() - output.scale()) <= 1e-6 &&
                      input.zero_point() == output.zero_point()),
          "its input and its output must have the same scale and zero point");
  return window;
}

void lower_pool(Operation& operation) {
  ow_window window = pool_window_of(operation);
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  if (output.count() == 0) return;
  window.y = trimmed(window.y);
  window.x = trimmed(window.x);

  const bool is_real = input.dtype() == OW_DTYPE_FLOAT32;
  const ow_result result = result_of(operation.whole("fused_activation_function"), output, 0);
  const bool is_max = operation.key() == "MAX_POOL_2D";
  const Tensor start =
      is_real ? operation.constant("start", std::vector{is_max ? result.real_least : 0})
              : operation.constant("start", std::vector{is_max ? result.least : 0});
  const auto kernel_for = is_max                            ? max_kernel
                          : operation.key() == "L2_POOL_2D" ? l2_kernel
                                                            : average_kernel;
  operation.call(kernel_for(input.dtype(), window), ow_pool_layer{with_rows_joined(window), result},
                 {in_parts(input, window.batches), in(start), out_parts(output, window.batches)},
                 {window.batches});
  // A result can only replace inputs of channels that are done.
  operation.may_trail(input, lead_of(window, output.bytes() / output.count()));
}

}  // namespace opwright::firmware
