#include "onnx/windows.h"

namespace opwright::onnx {

int64_t WindowAxis::places_in(int64_t size) const {
  if (size > INT32_MAX || size + before + behind < reach())
    refuse("a window of {} does not suit an axis of size {}", reach(), size);
  return (size + before + behind - reach()) / stride + 1;
}

Window explicit_window(const Call& call, const Dims& taps) {
  const size_t count = taps.size();
  const auto checked = [](const char* name, Dims values, size_t length, int64_t lowest) {
    if (values.empty()) values.resize(length, lowest);
    for (const int64_t value : values) {
      if (values.size() != length || value < lowest || value > INT32_MAX / 2)
        refuse("its {} must be {} numbers, from {} on", name, length, lowest);
    }
    return values;
  };
  if (count == 0) refuse("its window has no axes");
  checked("window's sizes", taps, count, 1);
  const Dims strides = checked("strides", call.wholes("strides"), count, 1);
  const Dims dilations = checked("dilations", call.wholes("dilations"), count, 1);
  const Dims pads =
      checked("pads", auto_pad_of(call) == kNotSet ? call.wholes("pads") : Dims(), 2 * count, 0);
  Window window;
  for (size_t i = 0; i < count; ++i)
    window.push_back({taps[i], strides[i], dilations[i], pads[i], pads[count + i]});
  return window;
}

AutoPad auto_pad_of(const Call& call) {
  return static_cast<AutoPad>(
      call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
}

void split_padding(WindowAxis& axis, int64_t total, AutoPad mode) {
  axis.before = total < 0 ? 0 : mode == kSameUpper ? total / 2 : total - total / 2;
  axis.behind = total - axis.before;
}

Window window_over(const Call& call, const Value& x, const Dims& taps) {
  if (x.rank() != std::ssize(taps) + 2)
    refuse("a window of {} axes does not suit {}", taps.size(), describe(x.type()));
  Window window = explicit_window(call, taps);
  for (int64_t i = 0; i < std::ssize(window) && auto_pad_of(call) >= kSameUpper; ++i) {
    WindowAxis& axis = window[i];
    const int64_t last_step = axis.stride == 1 ? 1 : (x.fixed_size(2 + i) - 1) % axis.stride + 1;
    split_padding(axis, std::max<int64_t>(axis.reach() - last_step, 0), auto_pad_of(call));
  }
  return window;
}

ir::Settings settings_of(const Window& window) {
  const WindowAxis rows = window.size() == 2 ? window[0] : WindowAxis{1, 1, 1, 0, 0};
  const WindowAxis& columns = window.back();
  return {{"strides", Dims{rows.stride, columns.stride}},
          {"pads", Dims{rows.before, columns.before, rows.behind, columns.behind}},
          {"dilations", Dims{rows.dilation, columns.dilation}}};
}

Dims window_indices(const Window& window, const Dims& sizes) {
  constexpr int64_t kMostIndices = int64_t{1} << 25;
  Dims shape;
  for (size_t i = 0; i < window.size(); ++i) shape.push_back(window[i].places_in(sizes[i]));
  for (const WindowAxis& axis : window) shape.push_back(axis.taps);
  if (std::max(ir::count_of(shape), ir::count_of(sizes)) > kMostIndices)
    fail(OW_UNSUPPORTED, "its windows have more than {} taps in all", kMostIndices);
  Dims indices(ir::count_of(shape));
  Dims at(shape.size());
  for (int64_t& index : indices) {
    for (size_t i = 0; i < window.size() && index >= 0; ++i) {
      const int64_t source =
          at[i] * window[i].stride + at[window.size() + i] * window[i].dilation - window[i].before;
      index = source >= 0 && source < sizes[i] ? index * sizes[i] + source : -1;
    }
    for (size_t i = at.size(); i-- > 0 && ++at[i] == shape[i];) at[i] = 0;
  }
  return indices;
}

Value convolve(const Value& x, const Value& weights, const Value& bias, const Window& window,
               int64_t groups) {
  if (window.size() <= 2) {
    ir::Settings settings = settings_of(window);
    settings.emplace_back("groups", groups);
    const Dims added = window.size() == 1 ? Dims{2} : Dims();
    return squeeze(op("Conv", {unsqueeze(x, added), unsqueeze(weights, added), bias}, settings),
                   added);
  }
  // The outermost axis joins the batch, and each of its taps is a convolution over the others.
  const WindowAxis& outer = window[0];
  const Value layers = pad(move_axis(x, 2, 1), 1, outer.before, outer.behind);
  Value sum;
  Value places;
  for (int64_t tap = 0; tap < outer.taps; ++tap) {
    const int64_t left_out = (outer.taps - 1 - tap) * outer.dilation;
    const Value part =
        slice(layers, 1, tap * outer.dilation, left_out > 0 ? -left_out : INT64_MAX, outer.stride);
    const Value term =
        convolve(reshape(part, joined({count_of(part, 0, 2)}, sizes_of(part, 2, x.rank()))),
                 element(weights, tap, 2), tap == 0 ? bias : Value(),
                 {window.begin() + 1, window.end()}, groups);
    sum = sum ? sum + term : term;
    places = size_of(part, 1);
  }
  return move_axis(reshape(sum, joined({size_of(x, 0), places}, sizes_of(sum, 1, sum.rank()))), 1,
                   2);
}

Value convolve(const Call& call, const Value& x, const Value& weights, const Value& bias) {
  const Dims shape = weights.fixed_dims();
  return convolve(x, reshape(weights, x.list(shape)), bias,
                  window_over(call, x, spatial_dims(weights)), call.whole("group", 1));
}

Dims spatial_dims(const Value& x) {
  Dims dims;
  for (int64_t axis = 2; axis < x.rank(); ++axis) dims.push_back(x.fixed_size(axis));
  return dims;
}

}  // namespace opwright::onnx
