// Operators that make tensors, or rearrange them.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Outputs constant(const Call& call) {
  if (call.attributes.size() != 1) refuse("it takes one attribute, not {}", call.attributes.size());
  return call.tensor(call.attributes[0].first);
}

Outputs constant_of_shape(const Call& call) {
  const Value element = call.sets("value")
                            ? call.tensor("value")
                            : call.constant(ir::Array::of_number(OW_DTYPE_FLOAT32, 0));
  return reshape(expand(as_scalar(element), call[0]), call[0]);
}

// The column less the row, for the last two axes.
Value diagonals_of(const Value& x) {
  return indices_to(size_of(x, -1)) - unsqueeze(indices_to(size_of(x, -2)), {1});
}

Outputs eye(const Call& call) {
  return cast(equal(diagonals_of(call[0]), call[0].list({call.whole("k", 0)})),
              call.dtype("dtype", call[0].dtype()));
}

Outputs triangle(const Call& call) {
  const Value diagonals = diagonals_of(call[0]);
  const Value edge = call.has(1) ? as_scalar(call[1]) : diagonals.like(0);
  return where(call.flag("upper", true) ? edge <= diagonals : diagonals <= edge, call[0], 0);
}

Outputs flatten(const Call& call) {
  const Value x = call[0];
  const int64_t given = call.whole("axis", 1);
  return as_matrix(x, given == x.rank() ? given : x.axis(given));
}

Outputs squeezed(const Call& call) {
  if (const Value axes = call.setting(1, "axes")) return squeeze(call[0], axes.wholes());
  Dims axes = axes_between(0, call[0].rank());
  std::erase_if(axes, [&](int64_t axis) { return call[0].fixed_size(axis) != 1; });
  return squeeze(call[0], axes);
}

Outputs sliced(const Call& call) {
  const auto bounds = [&](size_t input, const char* name) {
    const Value list = call.setting(input, name);
    return reshape(cast(list, OW_DTYPE_INT64), Sizes{list.fixed_size(0)});
  };
  const Value listed = call.setting(3, "axes");
  const Dims axes = listed ? listed.wholes() : Dims();
  const Dims steps = call.has(4) ? call[4].wholes() : Dims();
  Value starts = bounds(1, "starts");
  // Going backwards, a start before the first element is that element. In Python it gives nothing.
  const auto has_any_below = [](const Dims& all, int64_t limit) {
    return std::ranges::any_of(all, [limit](int64_t each) { return each < limit; });
  };
  if (has_any_below(steps, 0) && (!starts.is_constant() || has_any_below(starts.wholes(), -1))) {
    const Value cut = starts.list(axes.empty() ? axes_between(0, starts.size(0)) : axes);
    starts = maximum(starts, 0 - gather(shape_of(call[0]), cut, 0));
  }
  return op("Slice", {call[0], starts, bounds(2, "ends")}, {{"axes", axes}, {"steps", steps}});
}

Outputs split(const Call& call) {
  const Value x = call[0];
  const int64_t axis = call.whole("axis", 0);
  const int64_t count = std::ssize(call.node.outputs);
  if (count == 0) return Values();
  Value sizes = call.setting(1, "split");
  if (!sizes || sizes.size(0) == 0) {
    const Value whole = size_of(x, axis);
    const Value part = (whole + static_cast<double>(count - 1)) / static_cast<double>(count);
    sizes = minimum(part, maximum(whole - x.list(axes_between(0, count)) * part, 0));
  }
  if (sizes.is_constant())
    return op_outputs("Split", {x}, {{"sizes", sizes.wholes()}, {"axis", axis}});
  const Value ends = op("CumSum", {sizes});
  Values parts;
  for (int64_t i = 0; i < count; ++i)
    parts.push_back(
        slice(x, axis, gather(ends - sizes, x.list({i}), 0), gather(ends, x.list({i}), 0)));
  return parts;
}

Outputs tile(const Call& call) {
  const Value x = call[0];
  if (x.rank() == 0) return x;
  Dims new_axes = axes_between(0, x.rank());
  for (int64_t& axis : new_axes) axis *= 2;
  const Value spread = reshape(pad(unsqueeze(call[1], {1}), 1, 0, 1, 1), Sizes{2 * x.rank()});
  return reshape(expand(unsqueeze(x, new_axes), spread), shape_of(x) * call[1]);
}

Outputs padded(const Call& call) {
  const Value x = call[0];
  Value pads = call.setting(1, "pads");
  if (call.has(3)) {
    // The other axes read a zero behind the list.
    const Dims axes = call[3].wholes();
    Dims places(2 * x.rank(), -1);
    for (int64_t i = 0; i < std::ssize(axes); ++i) {
      places[x.axis(axes[i])] = i;
      places[x.rank() + x.axis(axes[i])] = std::ssize(axes) + i;
    }
    pads = gather(pad(pads, 0, 0, 1), x.list(places), 0);
  }
  const Value filler = call.setting(2, "value");
  return op(
      "Pad",
      {x, reshape(pads, Sizes{2 * x.rank()}),
       filler && ir::count_of(filler.dims()) != 0 ? as_scalar(cast(filler, x.dtype())) : x.like(0)},
      {{"mode", call.text("mode", "constant")}});
}

Outputs crop_or_pad(const Call& call) {
  Value x = call[0];
  for (int64_t next = 0; const int64_t axis : call.wholes("axes", axes_between(0, x.rank()))) {
    const Value growth =
        cast(gather(call[1], x.list({next++}), 0), OW_DTYPE_INT64) - size_of(x, axis);
    x = pad(x, axis, growth / 2, growth - growth / 2);
  }
  return x;
}

// The axes are batch, channel, height, width, and the row and column within a block.
Outputs move_blocks(const Call& call, bool to_space) {
  const Value x = call[0];
  const int64_t block = call.whole("blocksize");
  if (x.rank() != 4 || block < 1 || block > INT16_MAX)
    refuse("{} does not go into blocks of {}", describe(x.type()), block);
  const Value factors = x.list({1, 1, block, block});
  const Value channel_factor = x.list({1, block * block, 1, 1});
  const Value result =
      to_space ? shape_of(x) * factors / channel_factor : shape_of(x) / factors * channel_factor;
  const Value coarse = shape_of(x) / (to_space ? channel_factor : factors);
  const Dims in_space = {0, 1, 2, 4, 3, 5};
  const Dims in_depth =
      call.choice("mode", {"DCR", "CRD"}) == 0 ? Dims{0, 4, 5, 1, 2, 3} : Dims{0, 1, 4, 5, 2, 3};
  const Dims& before = to_space ? in_depth : in_space;
  Dims axes = to_space ? in_space : in_depth;
  for (int64_t& axis : axes) axis = std::ranges::find(before, axis) - before.begin();
  const Value parts =
      reshape(x, gather(concat({coarse, x.list({block, block})}, 0), x.list(before), 0));
  return reshape(transpose(parts, axes), result);
}

}  // namespace

Translations shape_translations() {
  return {
      {"Constant", "value sparse_value value_float value_floats value_int value_ints", constant},
      {"ConstantOfShape", "value", constant_of_shape},
      {"EyeLike", "dtype k", eye},
      {"Trilu", "upper", triangle},
      {"Range", "stash_type",
       [](const Call& call) -> Outputs {
         return op("Range", {as_scalar(call[0]), as_scalar(call[1]), as_scalar(call[2])});
       }},
      {"Shape", "start end",
       [](const Call& call) -> Outputs {
         return slice(shape_of(call[0]), 0, call.whole("start", 0), call.whole("end", INT64_MAX));
       }},
      {"Size", "",
       [](const Call& call) -> Outputs { return as_scalar(count_of(call[0], 0, call[0].rank())); }},
      {"Reshape", "allowzero",
       [](const Call& call) -> Outputs {
         return reshape(call[0], call[1], !call.flag("allowzero"));
       }},
      {"Flatten", "axis", flatten},
      {"Squeeze", "axes", squeezed},
      {"Unsqueeze", "axes",
       [](const Call& call) -> Outputs {
         return unsqueeze(call[0], call.setting(1, "axes").wholes());
       }},
      {"Transpose", "perm",
       [](const Call& call) -> Outputs {
         return op("Transpose", {call[0]}, {{"axes", call.wholes("perm")}});
       }},
      {"Expand", "", [](const Call& call) -> Outputs { return expand(call[0], call[1]); }},
      {"Concat", "axis",
       [](const Call& call) -> Outputs { return concat(call.tensors(), call.whole("axis")); }},
      {"Slice", "starts ends axes", sliced},
      {"Split", "axis split num_outputs", split},
      {"Tile", "", tile},
      {"Pad", "mode pads value", padded},
      {"CenterCropPad", "axes", crop_or_pad},
      {"DepthToSpace", "blocksize mode", [](const Call& call) { return move_blocks(call, true); }},
      {"SpaceToDepth", "blocksize mode",
       [](const Call& call) { return move_blocks(call, false); }}};
}

}  // namespace opwright::onnx
