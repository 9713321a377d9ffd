#include <algorithm>

#include "onnx/windows.h"

namespace opwright::onnx {
namespace {

// With ceil_mode, it has as much more padding behind as the last window needs.
Window rounded_up(const Call& call, const Value& x, Window window) {
  for (int64_t i = 0;
       i < std::ssize(window) && call.flag("ceil_mode") && auto_pad_of(call) < kSameUpper; ++i) {
    WindowAxis& axis = window[i];
    if (axis.stride == 1) continue;
    const int64_t end = x.fixed_size(2 + i) + axis.before;
    int64_t last = (end + axis.behind - axis.reach() + axis.stride - 1) / axis.stride * axis.stride;
    if (last >= end) last -= axis.stride;
    axis.behind = std::max<int64_t>(last + axis.reach() - end, 0);
  }
  return window;
}

Value pool(std::string_view name, Value x, const Window& window) {
  const auto flat = [&](const Value& images, const Window& axes) {
    ir::Settings settings = settings_of(axes);
    settings.emplace_back("size", Dims{axes.size() == 2 ? axes[0].taps : 1, axes.back().taps});
    return op(name, {images}, settings);
  };
  if (window.size() == 2) return flat(x, window);
  if (window.size() == 1) return squeeze(flat(unsqueeze(x, {2}), window), {2});
  // One axis at a time.
  for (int64_t axis = 2; axis < x.rank(); ++axis) {
    const Value lines =
        reshape(x, {count_of(x, 0, axis), 1, size_of(x, axis), count_of(x, axis + 1, x.rank())});
    const Value pooled = flat(transpose(lines, {0, 3, 2, 1}), {window[axis - 2], {1, 1, 1, 0, 0}});
    Sizes sizes = sizes_of(x, 0, x.rank());
    sizes[axis] = size_of(pooled, 2);
    x = reshape(transpose(pooled, {0, 3, 2, 1}), sizes);
  }
  return x;
}

// The padding of `counted` counts as zeros, and the rest of `window`'s for nothing.
Value average_with_zeros(Value x, Window window, const Window& counted) {
  Dims pads(2 * x.rank());
  for (size_t i = 0; i < window.size(); ++i) {
    window[i].before -= pads[2 + i] = counted[i].before;
    window[i].behind -= pads[x.rank() + 2 + i] = std::min(counted[i].behind, window[i].behind);
  }
  if (pads != Dims(pads.size())) x = op("Pad", {x, x.list(pads), x.like(0)});
  return pool("AveragePool", x, window);
}

Outputs average_pool(const Call& call) {
  const Window given = window_over(call, call[0], call.wholes("kernel_shape"));
  const Window window = rounded_up(call, call[0], given);
  if (!call.flag("count_include_pad")) return pool("AveragePool", call[0], window);
  // What ceil_mode adds does not count in PyTorch and ONNX Runtime, and does in ONNX's reference.
  // Models without dilations come from PyTorch. For the others nothing says which is meant.
  for (size_t i = 0; i < window.size(); ++i) {
    if (window[i].behind > given[i].behind && window[i].dilation > 1)
      fail(OW_UNSUPPORTED,
           "ceil_mode with count_include_pad and dilations is not supported, since runtimes "
           "disagree on it");
  }
  return average_with_zeros(call[0], window, given);
}

Value power_norm(const Call& call, const std::function<Value(const Value&)>& sum) {
  const auto power = static_cast<double>(call.whole("p", 2));
  return binary("Pow", sum(binary("Pow", op("Abs", {call[0]}), power)), 1 / power);
}

Outputs power_pool(const Call& call) {
  const Dims taps = call.wholes("kernel_shape");
  const Window window = rounded_up(call, call[0], window_over(call, call[0], taps));
  return power_norm(call, [&](const Value& x) {
    return average_with_zeros(x, window, window) * static_cast<double>(ir::count_of(taps));
  });
}

Value places_of_largest(const Call& call, const Window& window, const Value& largest) {
  const Value x = call[0];
  const Dims sizes = spatial_dims(x);
  const int64_t taps = ir::count_of(call.wholes("kernel_shape"));
  Dims indices = window_indices(window, sizes);
  // A tap in the padding repeats the window's first real one.
  for (auto first = indices.begin(); first != indices.end(); first += taps) {
    const auto real = std::find_if(first, first + taps, [](int64_t index) { return index >= 0; });
    std::replace(first, first + taps, int64_t{-1}, real != first + taps ? int64_t{*real} : 0);
  }
  const int64_t plane = ir::count_of(sizes);
  const Value planes = reshape(x, {count_of(x, 0, 2), plane});
  const Value best = op("ArgMax", {gather(planes, reshape(x.list(indices), {-1, taps}), 1)});
  Value places = gather(x.list(indices), best + indices_to(size_of(best, 1)) * x.list({taps}), 0);
  if (call.flag("storage_order")) {
    const Value by_columns =
        op("Transpose",
           {reshape(indices_to(x.list({plane})), x.list({sizes.rbegin(), sizes.rend()}))});
    places = gather(reshape(by_columns, Sizes{plane}), places, 0);
  }
  return reshape(places + unsqueeze(indices_to(size_of(planes, 0)), {1}) * x.list({plane}),
                 shape_of(largest));
}

Outputs max_pool(const Call& call) {
  const Value x = call[0];
  const Window window = rounded_up(call, x, window_over(call, x, call.wholes("kernel_shape")));
  const Value y =
      cast(pool("MaxPool", is_real(x) ? x : cast(x, OW_DTYPE_FLOAT32), window), x.dtype());
  return {y, call.wants(1) ? places_of_largest(call, window, y) : Value()};
}

Outputs max_unpool(const Call& call) {
  const Value x = call[0];
  Sizes sizes = sizes_of(x, 0, 2);
  for (int64_t axis = 2; const WindowAxis& each : window_over(call, x, call.wholes("kernel_shape")))
    sizes.emplace_back((size_of(x, axis++) - 1) * x.list({each.stride}) +
                       x.list({each.taps - each.before - each.behind}));
  const Value shape = call.has(2) ? call[2] : shape_from(x, sizes);
  const Value zeros = filled(x.like(0), {reduce("ReduceProduct", shape, {0})});
  return reshape(op("Scatter", {zeros, reshape(call[1], Sizes{-1}), reshape(x, Sizes{-1})}), shape);
}

Value over_planes(std::string_view name, const Value& x) {
  return reduce(name, x, axes_between(2, x.rank()));
}

}  // namespace

Translations pool_translations() {
  return {
      {"MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", max_pool},
      {"AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
       average_pool, "not ceil_mode, count_include_pad and dilations together"},
      {"LpPool", "auto_pad ceil_mode dilations kernel_shape p pads strides", power_pool},
      {"MaxUnpool", "kernel_shape pads strides", max_unpool},
      {"GlobalMaxPool", "",
       [](const Call& call) -> Outputs { return over_planes("ReduceMax", call[0]); }},
      {"GlobalAveragePool", "",
       [](const Call& call) -> Outputs { return over_planes("ReduceMean", call[0]); }},
      {"GlobalLpPool", "p", [](const Call& call) -> Outputs {
         return power_norm(call, [](const Value& x) { return over_planes("ReduceSum", x); });
       }}};
}

}  // namespace opwright::onnx
