#include "firmware/elementwise.h"

#include <cstring>
#include <numeric>

#include "firmware/kernels/functions.h"
#include "firmware/lowerings.h"
#include "firmware/tables.h"

namespace opwright::firmware {
namespace {

void look_up(Operation& operation, const std::vector<uint8_t>& table) {
  operation.call(
      OW_KERNEL((ow_look_up)), ow_length{count_of_map(operation)},
      {in(operation.input(0)), in(operation.constant("table", table)), out(operation.output())});
}

}  // namespace

Rows rows_of(Operation& operation, std::initializer_list<const Tensor*> operands) {
  const Tensor& output = operation.output();
  std::vector<Region> regions;
  for (const Tensor* operand : operands) {
    regions.push_back(Region(*operand).broadcast(output.dims()));
    if (operand->count() == output.count() && operand->bytes() == output.bytes())
      operation.may_overwrite(*operand);
  }
  regions.emplace_back(output);
  return Rows(regions);
}

int32_t count_of_map(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  require_shape(output, input.dims());
  if (input.bytes() == output.bytes()) {
    operation.may_overwrite(input);
  } else if (width_of(input) == 1 || width_of(output) == 1) {
    // C lets only bytes overlap another type.
    operation.may_trail(input, std::max(input.bytes(), output.bytes()) - input.bytes());
  }
  return static_cast<int32_t>(input.count());
}

ow_outcome outcome_of(const Tensor& output, ow_scale scale, int64_t activation) {
  const Bounds<int32_t> bounds = quantised_bounds(activation, output);
  const auto steps_to = [&](double bound) {
    return saturate(bound - output.zero_point(), INT32_MIN, INT32_MAX);
  };
  return {scale, steps_to(bounds.least), steps_to(bounds.most), output.zero_point()};
}

LongSum long_sum_of(const Tensor& input, const Tensor& output) {
  require_dtype(output, input.dtype());
  const int32_t left_shift = input.dtype() == OW_DTYPE_INT8 ? 19 : 0;
  const double factor = std::ldexp(double{input.scale()} / output.scale(), -left_shift);
  return {{static_cast<int32_t>(input.count()), input.zero_point(), left_shift},
          outcome_of(output, fixed_scale(factor))};
}

void map_or_tabulate(Operation& operation, const Kernel& kernel, std::string parameters) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const bool tabulates = width_of(input) == 1 && width_of(output) == 1;
  const int32_t count = tabulates ? 256 : count_of_map(operation);
  std::memcpy(parameters.data(), &count, sizeof count);
  if (!tabulates) return operation.add({kernel, std::move(parameters), {in(input), out(output)}});
  std::vector<uint8_t> table(count);
  std::iota(table.begin(), table.end(), 0);
  void* const arguments[] = {parameters.data(), table.data(), table.data()};
  kernel.run(arguments);
  look_up(operation, table);
}

void tabulate(Operation& operation, const std::function<int32_t(int32_t)>& function) {
  const Bounds<int32_t> range = range_of(operation.input(0).dtype());
  std::vector<uint8_t> table(256);
  for (int32_t x = range.least; x <= range.most; ++x) table[x & 255] = function(x);
  look_up(operation, table);
}

void add_elementwise_lowerings(Lowerings& lowerings) {
  for (const auto add : {add_arithmetic_lowerings, add_comparison_lowerings, add_function_lowerings,
                         add_conversion_lowerings, add_reduction_lowerings}) {
    add(lowerings);
  }
}

}  // namespace opwright::firmware
