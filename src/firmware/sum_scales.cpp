#include "firmware/sum_scales.h"

#include <algorithm>

namespace opwright::firmware {
namespace {

template <typename Real>
SumScales derive(const Operation& operation) {
  const Tensor& a = operation.input(0);
  const Tensor& b = operation.input(1);
  const Tensor& output = operation.output();
  require_dtype(a, output.dtype());
  require_dtype(b, output.dtype());
  const int32_t left_shift = output.dtype() == OW_DTYPE_INT16 ? 15 : 20;
  const Real common = 2 * static_cast<Real>(std::max(a.scale(), b.scale()));
  const Real unit = static_cast<Real>(1 << left_shift) * output.scale();
  const ow_scale last = fixed_scale(common / unit);
  require(last.shift <= 0, "its output's scale {} is too fine for inputs with the scales {} and {}",
          output.scale(), a.scale(), b.scale());
  return {left_shift,
          {{a.zero_point(), fixed_scale(a.scale() / common)},
           {b.zero_point(), fixed_scale(b.scale() / common)}},
          {output.zero_point(), last},
          quantised_bounds(operation.whole("fused_activation_function"), output)};
}

}  // namespace

SumScales sum_scales_of(const Operation& operation) {
  return operation.key() == "SUB" ? derive<float>(operation) : derive<double>(operation);
}

}  // namespace opwright::firmware
