// Operators that take a tensor apart, or put one together.
#include <algorithm>

#include "firmware/kernels/moves.h"
#include "firmware/moves.h"
#include "firmware/quantisation.h"

namespace opwright::firmware {
namespace {

// Calls visit(part, its place in the whole) for each. Stacked parts lack the axis.
template <typename Visit>
void for_each_part(const Tensor& whole, const std::vector<Tensor>& parts, int64_t stated_axis,
                   bool are_stacked, Visit visit) {
  const size_t axis = axis_of(whole, stated_axis);
  int64_t start = 0;
  for (const Tensor& part : parts) {
    const int64_t size = are_stacked ? 1 : part.dim(stated_axis);
    const Region place = Region(whole).cut(axis, start, size);
    require_shape(part, place.dims);
    visit(part, place);
    start += size;
  }
  require(start == whole.dims()[axis],
          "the axis {} of the tensor {} has {} places, but its parts {}", axis, whole.name,
          whole.dims()[axis], start);
}

void join(Operation& operation, bool are_stacked) {
  const Tensor& output = operation.output();
  if (operation.has("fused_activation_function") &&
      operation.whole("fused_activation_function") != kNoActivation)
    fail(OW_UNSUPPORTED, "it is not supported with a fused activation");
  const auto put = [&](const Tensor& part, const Region& place) {
    // TFLite Micro copies wider numbers as they are stored, whatever their scales.
    if (!are_stacked && width_of(output) == 1 && part.is_quantised() && output.is_quantised() &&
        (part.scale() != output.scale() || part.zero_point() != output.zero_point()))
      fail(OW_UNSUPPORTED, "the tensors {} and {} differ in scale or zero point", part.name,
           output.name);
    if (operation.inputs().size() == 1) return operation.view();
    copy(operation, Region(part, place.dims), place);
  };
  for_each_part(output, operation.inputs(), operation.whole("axis"), are_stacked, put);
}

void split(Operation& operation, const Tensor& input, int64_t axis, bool are_stacked) {
  const auto take = [&](const Tensor& part, const Region& place) {
    if (operation.outputs().size() == 1) return give(operation, place);
    copy(operation, place, Region(part, place.dims));
  };
  for_each_part(input, operation.outputs(), axis, are_stacked, take);
}

// The bounds mean what they do in Python.
Region sliced(const Region& region, size_t axis, std::optional<int64_t> start,
              std::optional<int64_t> end, int64_t step) {
  require(step != 0, "a stride is zero");
  const int64_t size = region.dims[axis];
  step = std::clamp(step, -size - 1, size + 1);
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto place = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, size + lowest);
  };
  const int64_t first = place(start.value_or(step < 0 ? size : 0));
  const int64_t last = place(end.value_or(step < 0 ? -size - 1 : size));
  const int64_t distance = step < 0 ? first - last : last - first;
  return region.cut(axis, first, distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1, step);
}

void strided_slice(Operation& operation) {
  const Tensor& input = operation.input(0);
  const ir::Dims begins = operation.input(1).wholes();
  const int64_t entries = std::ssize(begins);
  const ir::Dims ends = wholes_of(operation.input(2), entries);
  const ir::Dims strides = wholes_of(operation.input(3), entries);
  const auto is_set = [&](std::string_view mask, int64_t entry) {
    return entry < 32 && (operation.whole(mask) >> entry & 1) != 0;
  };
  int64_t unnamed_axes = input.rank();
  for (int64_t i = 0; i < entries; ++i)
    unnamed_axes -= is_set("ellipsis_mask", i) || is_set("new_axis_mask", i) ? 0 : 1;
  require(unnamed_axes >= 0, "it has too many bounds for {}", describe(input.type));

  Region region(input);
  for (int64_t i = 0, axis = 0; i < entries; ++i) {
    if (is_set("ellipsis_mask", i)) axis += std::exchange(unnamed_axes, 0);
    if (is_set("ellipsis_mask", i) || is_set("new_axis_mask", i)) continue;
    const auto bound = [&](std::string_view mask, int64_t value) {
      return is_set(mask, i) ? std::nullopt : std::optional(value);
    };
    const auto begin = bound("begin_mask", begins[i]);
    if (is_set("shrink_axis_mask", i)) {
      region = sliced(region, axis, begin, std::nullopt, strides[i]).cut(axis, 0, 1);
    } else {
      int64_t end = std::clamp<int64_t>(ends[i], INT32_MIN, INT32_MAX);
      if (operation.whole("offset") != 0)
        end += std::clamp<int64_t>(begins[i], INT32_MIN, INT32_MAX);
      region = sliced(region, axis, begin, bound("end_mask", end), strides[i]);
    }
    ++axis;
  }
  require_shape(operation.output(), region.dims);
  give(operation, region);
}

void slice_by_attributes(Operation& operation) {
  const Tensor& input = operation.input(0);
  const ir::Dims starts = operation.input(1).wholes();
  const ir::Dims ends = operation.input(2).wholes();
  const ir::Dims axes = operation.wholes("axes");
  const ir::Dims steps = operation.wholes("steps");
  Region region(input);
  for (int64_t i = 0; i < std::ssize(starts); ++i) {
    region = sliced(region, axis_of(input, axes.empty() ? i : axes[i]), starts[i], ends[i],
                    steps.empty() ? 1 : steps[i]);
  }
  give(operation, region);
}

ow_part part_of(const Tensor& whole, const Tensor& part, const Tensor& starts) {
  ow_part result = {};
  if (whole.rank() < 1 || whole.rank() > std::ssize(result.sizes))
    fail(OW_UNSUPPORTED, "it is not supported for {} axes", whole.rank());
  require_dtype(part, whole.dtype());
  require_rank(part, whole.rank());
  require_shape(starts, {whole.rank()});
  result.rank = static_cast<int32_t>(whole.rank());
  result.rows = part.count() == 0 ? 0 : static_cast<int32_t>(part.count() / part.dim(-1));
  result.bytes = static_cast<int32_t>(part.dim(-1) * width_of(part));
  for (int32_t axis = 0; axis < result.rank; ++axis) {
    require(part.dim(axis) <= whole.dim(axis), "{} is no part of {}", describe(part.type),
            describe(whole.type));
    result.sizes[axis] = static_cast<int32_t>(part.dim(axis));
    result.last_starts[axis] = static_cast<int32_t>(whole.dim(axis) - part.dim(axis));
    result.steps[axis] = static_cast<int32_t>(span_of(whole, axis + 1) * width_of(whole));
  }
  return result;
}

// The sizes are those of the output.
void slice(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& starts = operation.input(1);
  const Tensor& output = operation.output();
  if (!starts.is_constant()) {
    return with_type<int32_t, int64_t>(starts.dtype(), [&]<typename Index> {
      operation.call(OW_KERNEL((ow_read_part<Index>), Index), part_of(input, output, starts),
                     {in(input), in(starts), out(output)});
    });
  }
  require_rank(output, input.rank());
  Region region(input);
  for (size_t axis = 0; const int64_t start : wholes_of(starts, input.rank())) {
    region = region.cut(axis, start, output.dims()[axis]);
    ++axis;
  }
  give(operation, region);
}

void update_slice(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& update = operation.input(1);
  const Tensor& starts = operation.input(2);
  const Tensor& output = operation.output();
  require_dtype(output, input.dtype());
  require_dims(output, input.dims());
  if (input.buffer != update.buffer && input.buffer != starts.buffer)
    operation.may_overwrite(input);
  operation.call(OW_KERNEL((ow_copy_if_apart)), ow_length{static_cast<int32_t>(input.bytes())},
                 {in(input), out(output)});
  with_type<int32_t, int64_t>(starts.dtype(), [&]<typename Index> {
    operation.call(OW_KERNEL((ow_write_part<Index>), Index), part_of(input, update, starts),
                   {in(update), in(starts), out(output)});
  });
}

}  // namespace

void add_slice_lowerings(Lowerings& all) {
  all["CONCATENATION"] = all["Concat"] = [](Operation& operation) { join(operation, false); };
  all["PACK"] = [](Operation& operation) { join(operation, true); };
  all["UNPACK"] = [](Operation& operation) {
    split(operation, operation.input(0), operation.whole("axis"), true);
  };
  all["SPLIT"] = [](Operation& operation) {
    split(operation, operation.input(1), wholes_of(operation.input(0), 1)[0], false);
  };
  all["SPLIT_V"] = [](Operation& operation) {
    split(operation, operation.input(0), wholes_of(operation.input(2), 1)[0], false);
  };
  all["Split"] = [](Operation& operation) {
    split(operation, operation.input(0), operation.whole("axis"), false);
  };
  all["SLICE"] = slice;
  all["STRIDED_SLICE"] = strided_slice;
  all["Slice"] = slice_by_attributes;
  all["DYNAMIC_UPDATE_SLICE"] = update_slice;
}

}  // namespace opwright::firmware
