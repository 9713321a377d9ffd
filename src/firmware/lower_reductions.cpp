// Operators that sum or rank along axes.
#include <algorithm>
#include <bit>

#include "firmware/elementwise.h"
#include "firmware/kernels/reductions.h"

namespace opwright::firmware {
namespace {

// LiteRT lists the axes in a tensor. The graph engine has an attribute, in which none means all.
std::vector<bool> reduced_axes(const Operation& operation) {
  const Tensor& input = operation.input(0);
  const bool is_stated = operation.has("axes");
  const ir::Dims axes = is_stated ? operation.wholes("axes") : operation.input(1).wholes();
  std::vector<bool> are_reduced(input.rank(), is_stated && axes.empty());
  for (const int64_t axis : axes) {
    if (input.rank() > 0) are_reduced[axis_of(input, axis)] = true;
  }
  return are_reduced;
}

struct Reduction {
  explicit Reduction(const Operation& operation) {
    const Tensor& input = operation.input(0);
    const Tensor& output = operation.output();
    require_dtype(output, input.dtype());
    if (input.count() == 0) fail(OW_UNSUPPORTED, "it is not supported for an empty input");
    const std::vector<bool> are_reduced = reduced_axes(operation);
    Region kept(input);
    ptrdiff_t group = std::ssize(parameters.sizes);
    for (size_t axis = are_reduced.size(); axis-- > 0;) {
      if (!are_reduced[axis]) continue;
      const auto size = static_cast<int32_t>(kept.dims[axis]);
      const auto step = static_cast<int32_t>(kept.strides[axis]);
      kept = kept.without(axis);
      if (size == 1) continue;
      if (terms == 1 || step != parameters.sizes[group] * parameters.steps[group]) {
        if (--group < 0) fail(OW_UNSUPPORTED, "it is not supported for so many separate axes");
        parameters.steps[group] = step;
      }
      parameters.sizes[group] *= size;
      terms *= size;
    }
    require_shape(output, kept.dims);
    Rows rows({kept, Region(output, kept.dims)});
    parameters.count = rows.count;
    parameters.step = rows.steps[0];
    arguments = std::move(rows.arguments);
    loops = std::move(rows.loops);
  }

  ow_reduction parameters = {.sizes = {1, 1, 1}};
  int64_t terms = 1;
  std::vector<Argument> arguments;
  ir::Dims loops;
};

void reduce(Operation& operation, const Kernel& kernel) {
  const Reduction reduction(operation);
  operation.call(kernel, reduction.parameters, reduction.arguments, reduction.loops);
}

// The multiplier keeps as many of its bits as the shift has room for.
ow_scale divided(ow_scale scale, int64_t terms) {
  const int bits =
      std::min<int>(std::bit_width(static_cast<uint64_t>(terms)) - 1, 31 + scale.shift);
  return {static_cast<int32_t>((int64_t{scale.multiplier} << bits) / terms), scale.shift - bits};
}

void quantised_sum(Operation& operation, bool averages) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const Reduction reduction(operation);
  const ow_scale scale = fixed_scale(double{input.scale()} / output.scale());
  const ow_quantised_reduction parameters = {
      reduction.parameters, static_cast<int32_t>(input.zero_point() * reduction.terms),
      outcome_of(output, averages ? divided(scale, reduction.terms) : scale)};
  with_type<int8_t, int16_t>(input.dtype(), [&]<typename T> {
    operation.call(OW_KERNEL((ow_quantised_sum<T>), T), parameters, reduction.arguments,
                   reduction.loops);
  });
}

// The kernel of `real` for float32, and of `whole` for the integer types that follow.
#define OW_REDUCE(operation, real, whole, ...)                           \
  if ((operation).input(0).dtype() == OW_DTYPE_FLOAT32)                  \
    return reduce(operation, OW_KERNEL((ow_reduce<float, real>)));       \
  with_type<__VA_ARGS__>((operation).input(0).dtype(), [&]<typename T> { \
    reduce(operation, OW_KERNEL((ow_reduce<T, whole>), T));              \
  })

void sum(Operation& operation) {
  if (is_narrow(operation.input(0))) return quantised_sum(operation, false);
  OW_REDUCE(operation, ow_real_add, ow_whole_add, int32_t, int64_t);
}

void mean(Operation& operation) {
  if (is_narrow(operation.input(0))) return quantised_sum(operation, true);
  if (operation.input(0).dtype() != OW_DTYPE_FLOAT32) refuse_type(operation.input(0).dtype());
  reduce(operation, OW_KERNEL((ow_real_mean)));
}

void product(Operation& operation) {
  OW_REDUCE(operation, ow_real_mul, ow_whole_mul, int32_t, int64_t);
}

void require_same_steps(const Operation& operation) {
  if (is_narrow(operation.input(0)) &&
      (operation.input(0).scale() != operation.output().scale() ||
       operation.input(0).zero_point() != operation.output().zero_point()))
    fail(OW_UNSUPPORTED, "its input and its output differ in scale or zero point");
}

void largest(Operation& operation) {
  require_same_steps(operation);
  OW_REDUCE(operation, ow_real_max, ow_whole_max, int8_t, uint8_t, int16_t, int32_t, int64_t);
}

void smallest(Operation& operation) {
  require_same_steps(operation);
  OW_REDUCE(operation, ow_real_min, ow_whole_min, int8_t, uint8_t, int16_t, int32_t, int64_t);
}

Lowering of_bools(Kernel kernel) {
  return [kernel = std::move(kernel)](Operation& operation) {
    require_dtype(operation.input(0), OW_DTYPE_BOOL);
    reduce(operation, kernel);
  };
}

size_t single_axis(const Operation& operation) {
  return axis_of(operation.input(0), operation.has("axis") ? operation.whole("axis")
                                                           : wholes_of(operation.input(1), 1)[0]);
}

void find_extreme(Operation& operation, bool wants_most) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const size_t axis = single_axis(operation);
  require(input.count() > 0, "its input is empty");
  require_shape(output, Region(input).without(axis).dims);
  const int64_t outer = span_of(input, 0, axis);
  const int64_t lines = span_of(input, axis + 1);
  const int64_t length = input.dims()[axis];
  Rows rows({Region(input, {outer, length * lines}).without(1),
             Region(output, {outer, lines}).without(1)});
  rows.loop_over_row();
  const ow_search search = {static_cast<int32_t>(lines), static_cast<int32_t>(length),
                            wants_most ? 1 : 0};
  with_type<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(input.dtype(), [&]<typename T> {
    with_type<int32_t, int64_t>(output.dtype(), [&]<typename Index> {
      operation.call(OW_KERNEL((ow_find_extreme<T, Index>), T, Index), search, rows.arguments,
                     rows.loops);
    });
  });
}

void running_sum(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  require_dtype(output, input.dtype());
  count_of_map(operation);
  if (input.count() == 0) return;
  const auto is_set = [&](const char* name) {
    return operation.has(name) && operation.whole(name);
  };
  const size_t axis = single_axis(operation);
  const int64_t length = input.dims()[axis];
  const auto lines_of = [&](const Tensor& tensor) {
    const Region all(tensor, input.dims());
    return is_set("reverse") ? all.cut(axis, length - 1, length, -1) : all;
  };
  Rows rows({lines_of(input).without(axis), lines_of(output).without(axis)});
  rows.loop_over_row();
  const ow_running running = {static_cast<int32_t>(length),
                              static_cast<int32_t>(lines_of(input).strides[axis]),
                              is_set("exclusive") ? 1 : 0};
  const auto call = [&](const Kernel& kernel, const auto& parameters) {
    operation.call(kernel, parameters, rows.arguments, rows.loops);
  };
  if (input.dtype() == OW_DTYPE_FLOAT32)
    return call(OW_KERNEL((ow_running_sum<float, ow_real_add>)), running);
  if (!is_narrow(input)) {
    return with_type<int32_t, int64_t>(input.dtype(), [&]<typename T> {
      call(OW_KERNEL((ow_running_sum<T, ow_whole_add>), T), running);
    });
  }
  const LongSum long_sum = long_sum_of(input, output);
  with_type<int8_t, int16_t>(input.dtype(), [&]<typename T> {
    call(OW_KERNEL((ow_quantised_running_sum<T>), T),
         ow_quantised_running{running, long_sum.terms, long_sum.outcome});
  });
}

}  // namespace

void add_reduction_lowerings(Lowerings& all) {
  all["SUM"] = all["ReduceSum"] = sum;
  all["MEAN"] = all["ReduceMean"] = mean;
  all["REDUCE_PROD"] = all["ReduceProduct"] = product;
  all["REDUCE_MAX"] = all["ReduceMax"] = largest;
  all["REDUCE_MIN"] = all["ReduceMin"] = smallest;
  all["REDUCE_ALL"] = of_bools(OW_KERNEL((ow_reduce<uint8_t, ow_both>)));
  all["REDUCE_ANY"] = of_bools(OW_KERNEL((ow_reduce<uint8_t, ow_either>)));
  all["ARG_MAX"] = all["ArgMax"] = [](Operation& operation) { find_extreme(operation, true); };
  all["ARG_MIN"] = [](Operation& operation) { find_extreme(operation, false); };
  all["CUMSUM"] = all["CumSum"] = running_sum;
}

}  // namespace opwright::firmware
