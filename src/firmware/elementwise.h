// What the lowerings of elementwise operators and of reductions share.
#pragma once

#include "firmware/kernels/quantised_arithmetic.h"
#include "firmware/quantisation.h"
#include "firmware/region.h"

namespace opwright::firmware {

// The parts of add_elementwise_lowerings. Where the graph engine has the same operator, they list
// it under both keys.
void add_arithmetic_lowerings(Lowerings& lowerings);
void add_comparison_lowerings(Lowerings& lowerings);
void add_function_lowerings(Lowerings& lowerings);
void add_conversion_lowerings(Lowerings& lowerings);
void add_reduction_lowerings(Lowerings& lowerings);

// The operands, broadcast to the output, and then the output. It may overwrite those of its size.
Rows rows_of(Operation& operation, std::initializer_list<const Tensor*> operands);
inline ow_pairs pairs_of(const Rows& rows) { return {rows.count, rows.steps[0], rows.steps[1]}; }

// Checks that the output has the first input's shape, and lets the two overlap.
int32_t count_of_map(Operation& operation);

// Of int8 or int16, with a scale.
inline bool is_narrow(const Tensor& tensor) {
  return tensor.is_quantised() &&
         (tensor.dtype() == OW_DTYPE_INT8 || tensor.dtype() == OW_DTYPE_INT16);
}

ow_outcome outcome_of(const Tensor& output, ow_scale scale, int64_t activation = kNoActivation);

// For sums of many elements with the scale of `input`.
struct LongSum {
  ow_terms terms;
  ow_outcome outcome;
};
LongSum long_sum_of(const Tensor& input, const Tensor& output);

// Calls a kernel of parameters, input and output, whose parameters start with the count. From
// bytes to bytes it only runs here, on all 256 of them, and the program looks the results up.
void map_or_tabulate(Operation& operation, const Kernel& kernel, std::string parameters);
template <typename Parameters>
void map_or_tabulate(Operation& operation, const Kernel& kernel, const Parameters& parameters) {
  map_or_tabulate(operation, kernel, bytes_of_struct(parameters));
}
// The function takes and gives stored numbers of one byte.
void tabulate(Operation& operation, const std::function<int32_t(int32_t)>& function);

void dequantise(Operation& operation, const Tensor& like, Argument input);

}  // namespace opwright::firmware
