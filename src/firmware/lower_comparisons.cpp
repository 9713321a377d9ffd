// Comparisons, and choices by their answers.
#include "firmware/elementwise.h"

namespace opwright::firmware {
namespace {

// TFLite Micro compares int8 in 256ths of the real unit, and so has no answer for scales from 1 on.
// Those, and int16, which it lacks, are compared in fractions of the larger scale.
ow_operand operand_of(const Tensor& tensor, const Tensor& other) {
  const double larger = std::max(tensor.scale(), other.scale());
  const bool is_coarse = tensor.dtype() == OW_DTYPE_INT8 && larger < 1;
  const ow_scale scale = fixed_scale(tensor.scale() / (is_coarse ? 1 : 2 * larger));
  return {tensor.zero_point(), is_coarse ? 8 : 15, scale.multiplier, -scale.shift};
}

Lowering comparison(bool if_less, bool if_equal, bool if_greater) {
  return [=](Operation& operation) {
    const Tensor& a = operation.input(0);
    const Tensor& b = operation.input(1);
    require_dtype(b, a.dtype());
    require_dtype(operation.output(), OW_DTYPE_BOOL);
    const Rows rows = rows_of(operation, {&a, &b});
    const ow_comparison plain = {pairs_of(rows), if_less, if_equal, if_greater,
                                 if_less && if_greater};
    if (a.is_quantised() && b.is_quantised() && a.dtype() != OW_DTYPE_FLOAT32 && width_of(a) <= 2) {
      const ow_aligned_comparison aligned = {plain, operand_of(a, b), operand_of(b, a)};
      return with_type<int8_t, uint8_t, int16_t>(a.dtype(), [&]<typename T> {
        operation.call(OW_KERNEL((ow_compare_aligned<T>), T), aligned, rows.arguments, rows.loops);
      });
    }
    with_type<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(a.dtype(), [&]<typename T> {
      operation.call(OW_KERNEL((ow_compare<T>), T), plain, rows.arguments, rows.loops);
    });
  };
}

void choose(Operation& operation, const Tensor& condition) {
  const Tensor& output = operation.output();
  require_dtype(condition, OW_DTYPE_BOOL);
  require_dtype(operation.input(1), output.dtype());
  require_dtype(operation.input(2), output.dtype());
  const Rows rows = rows_of(operation, {&operation.input(1), &operation.input(2), &condition});
  with_type<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(output.dtype(), [&]<typename T> {
    operation.call(OW_KERNEL((ow_select<T>), T), ow_choices{pairs_of(rows), rows.steps[2]},
                   rows.arguments, rows.loops);
  });
}

// A condition of one axis chooses along the first.
void choose_by_first_axis(Operation& operation) {
  Tensor condition = operation.input(0);
  if (condition.rank() == 1 && operation.output().rank() > 1)
    condition.type.dims.resize(operation.output().rank(), 1);
  choose(operation, condition);
}

}  // namespace

void add_comparison_lowerings(Lowerings& all) {
  all["EQUAL"] = all["Equal"] = comparison(false, true, false);
  all["NOT_EQUAL"] = all["NotEqual"] = comparison(true, false, true);
  all["LESS"] = all["Less"] = comparison(true, false, false);
  all["LESS_EQUAL"] = all["LessOrEqual"] = comparison(true, true, false);
  all["GREATER"] = all["Greater"] = comparison(false, false, true);
  all["GREATER_EQUAL"] = all["GreaterOrEqual"] = comparison(false, true, true);
  all["SELECT"] = choose_by_first_axis;
  all["SELECT_V2"] =
      all["Where"] = [](Operation& operation) { choose(operation, operation.input(0)); };
}

}  // namespace opwright::firmware
