#include "onnx/algebra.h"

#include <algorithm>
#include <numeric>

#include "ops/arguments.h"
#include "ops/builtins.h"

namespace opwright::onnx {
namespace {

using ir::kUnknown;
using ops::refuse;

Writer& writer_of(const Values& values) {
  for (const Value& value : values) {
    if (value.writer != nullptr) return value.writer->innermost();
  }
  refuse("it is given no tensor");
}

// Makes a size unknown where `next` has another. Returns whether it has.
bool loosen(ir::Type& type, const ir::Type& next) {
  if (type.dtype != next.dtype || type.dims.size() != next.dims.size())
    fail(OW_UNSUPPORTED, "a loop carries {}, and then {}", describe(type), describe(next));
  const Dims before = type.dims;
  std::ranges::transform(before, next.dims, type.dims.begin(),
                         [](int64_t a, int64_t b) { return a == b ? a : kUnknown; });
  return type.dims != before;
}

}  // namespace

Values op_outputs(std::string_view name, const Values& inputs, ir::Settings settings) {
  std::vector<Values> ports;
  for (const Value& input : inputs) ports.push_back(input ? Values{input} : Values());
  return writer_of(inputs).add(ops::all_operators().at(name), ports, std::move(settings));
}

Value op(std::string_view name, const Values& inputs, ir::Settings settings) {
  return op_outputs(name, inputs, std::move(settings))[0];
}

Value binary(std::string_view name, const Operand& a, const Operand& b) {
  return op(name, {a.beside(b), b.beside(a)});
}

Value operator/(const Operand& a, const Operand& b) {
  return binary(is_real(a.value ? a.value : b.value) ? "Div" : "TruncatedDiv", a, b);
}

Value where(const Value& condition, const Operand& a, const Operand& b) {
  return op("Where", {condition, a.beside(b), b.beside(a)});
}

Value matmul(const Value& a, const Value& b) { return op("MatMul", {a, b}); }

bool is_real(const Value& x) { return kind_of(x.dtype()) == Kind::kReal; }

Value cast(const Value& x, int32_t dtype) {
  return x.dtype() == dtype ? x : op("Cast", {x}, {{"to", ow_dtype_name(dtype)}});
}

Value widened(const Value& x) {
  return cast(x, is_real(x) && x.dtype() != OW_DTYPE_FLOAT64 ? OW_DTYPE_FLOAT32 : OW_DTYPE_FLOAT64);
}

Value shape_of(const Value& x) { return op("Shape", {x}); }

Value size_of(const Value& x, int64_t axis) {
  return x.size(axis) != kUnknown ? x.list({x.size(axis)})
                                  : gather(shape_of(x), x.list({x.axis(axis)}), 0);
}

Sizes sizes_of(const Value& x, int64_t first, int64_t end) {
  Sizes sizes;
  for (int64_t axis = first; axis < end; ++axis)
    sizes.push_back(x.size(axis) != kUnknown ? Size(x.size(axis)) : size_of(x, axis));
  return sizes;
}

Value count_of(const Value& x, int64_t first, int64_t end) {
  return first >= end ? x.list({1})
                      : reduce("ReduceProduct", shape_from(x, sizes_of(x, first, end)), {0});
}

Sizes joined(Sizes first, const Sizes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Value shape_from(const Value& any, const Sizes& sizes) {
  Dims numbers;
  for (const Size& size : sizes) {
    if (!size.value) numbers.push_back(size.number);
  }
  if (numbers.size() == sizes.size()) return any.list(numbers);
  Values parts;
  for (const Size& size : sizes) parts.push_back(size.value ? size.value : any.list({size.number}));
  return concat(parts, 0);
}

Value reshape(const Value& x, const Value& given, bool zero_copies) {
  if (given.rank() != 1) refuse("the shape is {}, not a list", describe(given.type()));
  const Value shape = with_fixed_size(given, 0);
  Dims known = shape.writer->elements_of(shape.id);
  for (size_t axis = 0; axis < known.size(); ++axis)
    known[axis] = known[axis] == 0 && zero_copies ? x.size(static_cast<int64_t>(axis))
                                                  : std::max(known[axis], kUnknown);
  if (known == x.dims() && x.type().is_static()) return x;
  return op("ReshapeTo", {x, shape}, {{"known", known}, {"zero_copies", zero_copies}});
}

Value reshape(const Value& x, const Sizes& sizes) { return reshape(x, shape_from(x, sizes)); }

Value as_scalar(const Value& x) { return reshape(x, Sizes()); }

Value as_matrix(const Value& x, int64_t axis) {
  return reshape(x, {count_of(x, 0, axis), count_of(x, axis, x.rank())});
}

Value with_fixed_size(const Value& x, int64_t axis) {
  if (x.size(axis) != kUnknown) return x;
  Sizes sizes = sizes_of(x, 0, x.rank());
  sizes[x.axis(axis)] = x.fixed_size(axis);
  return reshape(x, sizes);
}

Value unsqueeze(const Value& x, const Dims& axes) {
  return axes.empty() ? x : op("Unsqueeze", {x}, {{"axes", axes}});
}

Value squeeze(const Value& x, const Dims& axes) {
  return axes.empty() ? x : op("Squeeze", {x}, {{"axes", axes}});
}

Value along(const Value& list, int64_t axis, int64_t rank) {
  if (list.rank() != 1) refuse("{} is no list", describe(list.type()));
  return unsqueeze(list, axes_between(1, rank - static_cast<int64_t>(ops::axis_in(axis, rank))));
}

Value transpose(const Value& x, const Dims& axes) {
  return axes == axes_between(0, x.rank()) ? x : op("Transpose", {x}, {{"axes", axes}});
}

Value move_axis(const Value& x, int64_t from, int64_t to) {
  Dims axes = axes_between(0, x.rank());
  axes.erase(axes.begin() + x.axis(from));
  axes.insert(axes.begin() + x.axis(to), x.axis(from));
  return transpose(x, axes);
}

Value expand(const Value& x, const Value& shape) {
  return op("Expand", {x, with_fixed_size(shape, 0)});
}

Value filled(const Value& scalar, const Sizes& sizes) {
  const Value shape = shape_from(scalar, sizes);
  return reshape(expand(scalar, shape), shape);
}

Value slice(const Value& x, int64_t axis, const Size& start, const Size& end, int64_t step) {
  return op("Slice", {x, shape_from(x, {start}), shape_from(x, {end})},
            {{"axes", Dims{axis}}, {"steps", Dims{step}}});
}

Value flip(const Value& x, int64_t axis) { return slice(x, axis, -1, INT64_MIN, -1); }

Value concat(const Values& parts, int64_t axis) {
  if (parts.size() == 1) return parts[0];
  return writer_of(parts).add(ops::builtins().at("Concat"), {parts}, {{"axis", axis}})[0];
}

Value gather(const Value& x, const Value& indices, int64_t axis) {
  return op("Gather", {x, indices}, {{"axis", axis}});
}

Value element(const Value& x, int64_t index, int64_t axis) {
  return gather(x, as_scalar(x.list({index})), axis);
}

Value pad(const Value& x, int64_t axis, const Size& before, const Size& behind, double filler) {
  if (!before.value && !behind.value && before.number == 0 && behind.number == 0) return x;
  Sizes pads(2 * x.rank(), 0);
  pads[x.axis(axis)] = before;
  pads[x.rank() + x.axis(axis)] = behind;
  return op("Pad", {x, shape_from(x, pads), x.like(filler)});
}

Value repeat(const Value& x, int64_t axis, int64_t times) {
  if (times == 1) return x;
  Dims spread(x.rank() + 1, 1);
  spread[x.axis(axis) + 1] = times;
  Sizes sizes = sizes_of(x, 0, x.rank());
  sizes[x.axis(axis)] = size_of(x, axis) * x.list({times});
  return reshape(expand(unsqueeze(x, {x.axis(axis) + 1}), x.list(spread)), sizes);
}

Value indices_to(const Value& end) {
  const Value last = cast(end, OW_DTYPE_INT64);
  return op("Range", {last.like(0), last, last.like(1)});
}

Value reduce(std::string_view name, const Value& x, const Dims& axes, bool keeps_dims) {
  return axes.empty() ? x : op(name, {x}, {{"axes", axes}, {"keepdims", keeps_dims}});
}

Value softmax(std::string_view name, const Value& x, int64_t axis) {
  // Only the last axis has a fast kernel.
  return move_axis(op(name, {move_axis(x, axis, -1)}), -1, axis);
}

Dims axes_between(int64_t first, int64_t end) {
  Dims axes(std::max<int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Value table(const Value& any, const ir::Type& type, const std::function<double(int64_t)>& element) {
  constexpr size_t kMostBytes = size_t{1} << 28;
  if (type.bytes() > kMostBytes)
    fail(OW_UNSUPPORTED, "it would need a table of {}, and the limit is 256 MiB", describe(type));
  const ir::Array array = ir::Array::make(type);
  for (int64_t i = 0, count = ir::count_of(type.dims); i < count; ++i)
    store(array.view(), i, element(i));
  return any.constant(array);
}

Values loop(const Value& turns, const Value& goes_on, const Values& carried, const LoopBody& body) {
  Writer& outer = writer_of({turns});
  const Value always = turns.constant(ir::Array::of_number(OW_DTYPE_BOOL, 1));
  const Values limits = {as_scalar(turns), goes_on ? as_scalar(goes_on) : always};
  std::vector<ir::Type> types;
  for (const Value& each : carried) types.push_back(each.type());
  ir::Settings settings;
  Values captured;
  // Again for as long as a size turns out to change.
  while (settings.empty()) {
    Writer inner("body", &outer);
    const Value turn = inner.input("turn", {OW_DTYPE_INT64});
    const Value condition = inner.input("condition", {OW_DTYPE_BOOL});
    Values inputs;
    for (const ir::Type& type : types)
      inputs.push_back(inner.input(fmt::format("carried:{}", inputs.size()), type));
    Values results = body(turn, condition, inputs);
    if (results.size() <= carried.size())
      refuse("its body gives {} values, and {} are carried", results.size(), carried.size());
    results[0] = goes_on ? as_scalar(results[0]) : condition;
    bool has_changed = false;
    for (size_t i = 0; i < types.size(); ++i)
      has_changed |= loosen(types[i], results[1 + i].type());
    if (has_changed) continue;
    settings.emplace_back("body", inner.build(results));
    captured = inner.captured();
  }
  Values outputs = outer.add(ops::all_operators().at("Loop"),
                             {{limits[0]}, {limits[1]}, carried, captured}, std::move(settings));
  for (size_t i = carried.size(); i < outputs.size() && !goes_on && turns.is_constant(); ++i)
    outputs[i] = reshape(outputs[i], joined({std::max<int64_t>(turns.whole(), 0)},
                                            sizes_of(outputs[i], 1, outputs[i].rank())));
  return outputs;
}

}  // namespace opwright::onnx
