#include <algorithm>

#include "onnx/windows.h"

namespace opwright::onnx {
namespace {

// Puts zeros between the taps.
Value dilated(const Value& weights, int64_t axis, const WindowAxis& window) {
  if (window.dilation == 1) return weights;
  Sizes sizes = sizes_of(weights, 0, weights.rank());
  sizes[axis] = window.taps * window.dilation;
  return slice(
      reshape(pad(unsqueeze(weights, {axis + 1}), axis + 1, 0, window.dilation - 1), sizes), axis,
      0, window.reach());
}

// An ordinary convolution gives each phase of the strides as channels of its own, which are then
// interleaved. So no product is with a zero that a stride has put in.
Value spread(const Value& x, Value weights, const Window& window, int64_t groups) {
  const int64_t axes = std::ssize(window);
  const int64_t inputs = weights.fixed_size(0);
  const int64_t outputs = weights.fixed_size(1);
  if (groups < 1 || inputs % groups != 0) refuse("{} inputs do not make {} groups", inputs, groups);
  Window plain;
  Sizes split = {groups, inputs / groups, outputs};
  Dims to_filters = {0, 2};
  Sizes filters = {-1, inputs / groups};
  Sizes phases = {size_of(x, 0), groups * outputs};
  for (int64_t i = 0; i < axes; ++i) {
    const WindowAxis& axis = window[i];
    const int64_t taps = (axis.reach() + axis.stride - 1) / axis.stride;
    weights = pad(dilated(weights, 2 + i, axis), 2 + i, 0, taps * axis.stride - axis.reach());
    plain.push_back({taps, 1, 1, taps - 1, taps - 1});
    split.insert(split.end(), {taps, axis.stride});
    to_filters.push_back(4 + 2 * i);
    filters.emplace_back(taps);
    phases.emplace_back(axis.stride);
  }
  to_filters.push_back(1);
  weights = reshape(weights, split);
  for (int64_t i = 0; i < axes; ++i) {
    weights = flip(weights, 3 + 2 * i);
    to_filters.push_back(3 + 2 * i);
  }
  const Value y = convolve(x, reshape(transpose(weights, to_filters), filters), {}, plain, groups);
  Dims interleaved = {0, 1};
  Sizes sizes = {phases[0], phases[1]};
  for (int64_t i = 0; i < axes; ++i) {
    interleaved.insert(interleaved.end(), {2 + axes + i, 2 + i});
    sizes.emplace_back(size_of(y, 2 + i) * static_cast<double>(window[i].stride));
  }
  return reshape(transpose(reshape(y, joined(phases, sizes_of(y, 2, y.rank()))), interleaved),
                 sizes);
}

Outputs transposed_convolution(const Call& call) {
  const Value x = call[0];
  Window window = explicit_window(call, spatial_dims(call[1]));
  const size_t axes = window.size();
  const Dims extra = call.wholes("output_padding", Dims(axes));
  const Dims wanted = call.wholes("output_shape");
  if (x.rank() != call[1].rank() || extra.size() != axes ||
      (!wanted.empty() && wanted.size() < axes))
    refuse("its weights, output_padding or output_shape do not suit {}", describe(x.type()));
  Value y = spread(x, call[1], window, call.whole("group", 1));
  Dims pads(2 * x.rank());
  for (size_t i = 0; i < axes; ++i) {
    WindowAxis& axis = window[i];
    const int64_t size = wanted.empty() ? 0 : wanted[wanted.size() - axes + i];
    if (std::min(extra[i], size) < 0 || std::max(extra[i], size) > INT32_MAX)
      refuse("its output_padding or output_shape is out of range");
    // What the result has beyond the input's size times the stride.
    const int64_t surplus = extra[i] + axis.reach() - axis.stride;
    if (!wanted.empty()) {
      split_padding(axis, surplus + x.fixed_size(static_cast<int64_t>(2 + i)) * axis.stride - size,
                    auto_pad_of(call));
    } else if (auto_pad_of(call) >= kSameUpper) {
      split_padding(axis, surplus, auto_pad_of(call));
    }
    pads[2 + i] = -axis.before;
    pads[x.rank() + 2 + i] = surplus - axis.behind - (axis.reach() - 1) / axis.stride * axis.stride;
  }
  if (pads != Dims(pads.size())) y = op("Pad", {y, x.list(pads), y.like(0)});
  return call.has(2) ? y + along(call[2], 1, y.rank()) : y;
}

Outputs deformed_convolution(const Call& call) {
  const Value x = call[0];
  if (x.rank() != 4) fail(OW_UNSUPPORTED, "only two axes of images are supported");
  const Window window = window_over(call, x, spatial_dims(call[1]));
  const Dims sizes = spatial_dims(x);
  const Dims places = {window[0].places_in(sizes[0]), window[1].places_in(sizes[1])};
  const int64_t count = ir::count_of(places);
  const int64_t taps = window[0].taps * window[1].taps;
  const Value sets = size_of(x, 0) * x.list({call.whole("offset_group", 1)});
  const Value regular = table(x, {OW_DTYPE_FLOAT64, {taps, 2, count}}, [&](int64_t index) {
    const int64_t i = index / count % 2;
    const int64_t tap =
        i == 0 ? index / count / 2 / window[1].taps : index / count / 2 % window[1].taps;
    const int64_t place = i == 0 ? index % count / places[1] : index % places[1];
    return static_cast<double>(place * window[i].stride + tap * window[i].dilation -
                               window[i].before);
  });
  const Value positions =
      move_axis(reshape(cast(call[2], OW_DTYPE_FLOAT64), {sets, taps, 2, count}) + regular, 2, 3);
  const Value grid = flip((positions * 2 + 1) / cast(x.list(sizes), OW_DTYPE_FLOAT64) - 1, 3);
  Value samples = op("GridSample", {reshape(x, {sets, -1, sizes[0], sizes[1]}), grid},
                     {{"mode", "linear"}, {"outside", "zeros"}});
  if (call.has(4)) samples = samples * reshape(call[4], {sets, 1, taps, count});
  const int64_t groups = call.whole("group", 1);
  const Value products = matmul(reshape(call[1], {groups, -1, count_of(call[1], 1, 4)}),
                                reshape(samples, {size_of(x, 0), groups, -1, count}));
  Value y = reshape(products, {size_of(x, 0), size_of(call[1], 0), places[0], places[1]});
  return call.has(3) ? y + along(call[3], 1, 4) : y;
}

Outputs causal_convolution(const Call& call) {
  const Value x = call[0];
  const WindowAxis window = {call[1].fixed_size(2), 1, call.whole("dilation", 1), 0, 0};
  if (std::min(window.taps, window.dilation) < 1 ||
      std::max(window.taps, window.dilation) > INT32_MAX)
    refuse("its kernel or its dilation is out of range");
  const Value all = call.has(3) ? concat({call[3], x}, 2) : pad(x, 2, window.reach() - 1, 0);
  const Value y = x.size(2) == 0
                      ? x
                      : convolve(all, call[1], call.optional(2), {window}, call[1].fixed_size(0));
  return {call.choice("activation", {"none", "silu", "swish"}) == 0 ? y : op("Silu", {y}),
          slice(all, 2, size_of(x, 2))};
}

Outputs columns_to_image(const Call& call) {
  const Value x = call[0];
  const Dims sizes = call[1].wholes();
  const Dims block = call[2].wholes();
  if (sizes.size() != block.size() ||
      std::ranges::any_of(sizes, [](int64_t size) { return size < 0; }))
    refuse("its image and its block do not go together");
  Dims indices = window_indices(explicit_window(call, block), sizes);
  // The padding goes to one more place at the end.
  const int64_t taps = ir::count_of(block);
  const Value columns = move_axis(
      reshape(x, {size_of(x, 0), size_of(x, 1) / x.list({taps}), taps, size_of(x, 2)}), 2, 3);
  const Sizes planes = sizes_of(columns, 0, 2);
  const Value sums = op("Scatter",
                        {filled(x.like(0), joined(planes, {ir::count_of(sizes) + 1})),
                         x.list(indices), reshape(columns, joined(planes, {std::ssize(indices)}))},
                        {{"axis", 2}, {"add", true}});
  return reshape(slice(sums, 2, 0, -1), joined(planes, {sizes.begin(), sizes.end()}));
}

}  // namespace

Translations convolution_translations() {
  return {{"Conv", "auto_pad dilations group kernel_shape pads strides",
           [](const Call& call) -> Outputs {
             return convolve(call, call[0], call[1], call.optional(2));
           }},
          {"ConvTranspose",
           "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
           transposed_convolution},
          {"DeformConv", "dilations group kernel_shape offset_group pads strides",
           deformed_convolution, "two axes"},
          {"CausalConvWithState", "activation dilation", causal_convolution},
          {"Col2Im", "dilations pads strides", columns_to_image}};
}

}  // namespace opwright::onnx
