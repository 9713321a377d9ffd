#include "firmware/window.h"

#include <algorithm>

namespace opwright::firmware {
namespace {

ow_axis axis_of(const Operation& operation, int axis, int64_t filter) {
  constexpr int64_t kMostReach = 1 << 24;
  const std::string letter = axis == 1 ? "h" : "w";
  const std::string dilation_name = "dilation_" + letter + "_factor";
  const int64_t stride = operation.whole("stride_" + letter);
  const int64_t dilation = operation.has(dilation_name) ? operation.whole(dilation_name) : 1;
  require(stride > 0 && dilation > 0 && filter > 0 && stride < kMostReach &&
              filter * dilation < kMostReach,
          "its stride {}, dilation {} or filter size {} is out of range", stride, dilation, filter);
  ir::Dims fused = operation.has("pads") ? operation.wholes("pads") : ir::Dims();
  fused.resize(4);
  const int64_t input = operation.input(0).dim(axis);
  const int64_t padded = input + fused[2 * axis - 2] + fused[2 * axis - 1];
  const int64_t reach = (filter - 1) * dilation + 1;
  const bool is_same = operation.whole("padding") == kSamePadding;
  const int64_t output = std::max<int64_t>(padded + stride - (is_same ? 1 : reach), 0) / stride;
  require(output == operation.output().dim(axis),
          "its output has the size {} along axis {}, but its input and options give {}",
          operation.output().dim(axis), axis, output);
  const int64_t before = std::max<int64_t>((output - 1) * stride + reach - padded, 0) / 2;
  const auto narrow = [](int64_t size) { return static_cast<int32_t>(size); };
  return {narrow(input),  narrow(output),   narrow(filter),
          narrow(stride), narrow(dilation), narrow(before + fused[2 * axis - 2])};
}

int64_t first_read(const ow_axis& axis, int64_t output) {
  return std::clamp<int64_t>(output * axis.stride - axis.before, 0, axis.input);
}

}  // namespace

ow_window window_of(const Operation& operation, int64_t filter_height, int64_t filter_width) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  require_rank(input, 4);
  require_rank(output, 4);
  require(input.dim(0) == output.dim(0), "its input has {} batches, but its output {}",
          input.dim(0), output.dim(0));
  return {static_cast<int32_t>(input.dim(0)), axis_of(operation, 1, filter_height),
          axis_of(operation, 2, filter_width), static_cast<int32_t>(input.dim(3)),
          static_cast<int32_t>(output.dim(3))};
}

bool is_pointwise(const ow_axis& axis) {
  return axis.filter == 1 && axis.before == 0 && axis.input == axis.output &&
         (axis.stride == 1 || axis.input == 1);
}

bool is_padded(const ow_axis& axis) {
  return axis.before > 0 ||
         int64_t{axis.output - 1} * axis.stride + (axis.filter - 1) * axis.dilation >= axis.input;
}

ow_window lengthwise(ow_window window) {
  if (is_pointwise(window.x) && window.x.input == 1) std::swap(window.x, window.y);
  return window;
}

ow_window flattened(const ow_window& window) {
  if (!is_pointwise(window.y) || !is_pointwise(window.x)) return window;
  const int32_t pixels = window.batches * window.y.input * window.x.input;
  return {
      1, kPointAxis, {pixels, pixels, 1, 1, 1, 0}, window.input_channels, window.output_channels};
}

ow_window without_idle_steps(ow_window window) {
  for (ow_axis* axis : {&window.y, &window.x}) {
    if (axis->filter == 1) axis->dilation = 1;
    if (axis->output == 1) axis->stride = 1;
  }
  return window;
}

size_t lead_of(const ow_window& window, size_t element_bytes, int64_t pixels) {
  const int64_t plane = int64_t{window.y.output} * window.x.output;
  int64_t lead = 0;
  int64_t needed = INT64_MAX;  // the lowest element that this pixel or a later one reads
  for (int64_t pixel = window.batches * plane - 1; pixel > 0; --pixel) {
    const int64_t row =
        pixel / plane * window.y.input + first_read(window.y, pixel % plane / window.x.output);
    const int64_t column = first_read(window.x, pixel % window.x.output);
    needed = std::min(needed, (row * window.x.input + column) * window.input_channels);
    if (pixel % pixels == 0) lead = std::max(lead, pixel * window.output_channels - needed);
  }
  return lead * element_bytes;
}

}  // namespace opwright::firmware
