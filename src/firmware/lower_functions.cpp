// Operators on one number.
#include "firmware/activations.h"
#include "firmware/elementwise.h"
#include "firmware/kernels/functions.h"

namespace opwright::firmware {
namespace {

void map(Operation& operation, const Kernel& kernel) {
  operation.call(kernel, ow_length{count_of_map(operation)},
                 {in(operation.input(0)), out(operation.output())});
}

struct Function {
  float (*real)(float);
  Kernel of_reals;
  bool (*fixed_point)(Operation&) = nullptr;
  std::map<int32_t, Kernel> of_wholes;  // by type

  void operator()(Operation& operation) const {
    const Tensor& input = operation.input(0);
    require_dtype(operation.output(), input.dtype());
    if (input.dtype() == OW_DTYPE_FLOAT32) return map(operation, of_reals);
    if (is_narrow(input) && fixed_point != nullptr && fixed_point(operation)) return;
    if (is_narrow(input) || (input.dtype() == OW_DTYPE_UINT8 && input.is_quantised()))
      return lower_sampled(operation, real);
    if (!of_wholes.contains(input.dtype())) refuse_type(input.dtype());
    map(operation, of_wholes.at(input.dtype()));
  }
};

#define OW_REAL(function) function, OW_KERNEL((ow_map<float, function>))
#define OW_WHOLE(T, function) \
  { dtype_of<T>(), OW_KERNEL((ow_map<T, function>)) }
#define OW_WHOLES(function) \
  { OW_WHOLE(int16_t, function), OW_WHOLE(int32_t, function), OW_WHOLE(int64_t, function) }

void gelu(Operation& operation) {
  const bool is_approximate = operation.has("approximate") && operation.whole("approximate") != 0;
  (is_approximate ? Function{OW_REAL(ow_real_gelu_by_tanh)}
                  : Function{OW_REAL(ow_real_gelu)})(operation);
}

void leaky_relu(Operation& operation) {
  const Tensor& input = operation.input(0);
  require_dtype(operation.output(), input.dtype());
  if (is_narrow(input)) {
    lower_quantised_leaky_relu(operation);
    return;
  }
  if (input.dtype() != OW_DTYPE_FLOAT32) refuse_type(input.dtype());
  const Tensor slope =
      operation.constant("slope", std::vector{static_cast<float>(operation.real("alpha"))});
  operation.call(OW_KERNEL((ow_zip<float, ow_real_prelu>)), ow_pairs{count_of_map(operation), 1, 0},
                 {in(input), in(slope), out(operation.output())});
}

void logical_not(Operation& operation) {
  require_dtype(operation.input(0), OW_DTYPE_BOOL);
  require_dtype(operation.output(), OW_DTYPE_BOOL);
  map(operation, OW_KERNEL((ow_map<uint8_t, ow_not>)));
}

}  // namespace

void add_function_lowerings(Lowerings& all) {
  all["ABS"] = all["Abs"] = Function{OW_REAL(fabsf), lower_quantised_abs, OW_WHOLES(ow_whole_abs)};
  all["NEG"] = all["Neg"] =
      Function{OW_REAL(ow_real_neg), lower_quantised_neg, OW_WHOLES(ow_whole_neg)};
  all["SIGN"] = all["Sign"] = Function{OW_REAL(ow_real_sign)};
  all["SQUARE"] = Function{OW_REAL(ow_real_square)};
  all["SQRT"] = all["Sqrt"] = Function{OW_REAL(sqrtf)};
  all["RSQRT"] = Function{OW_REAL(ow_real_rsqrt), lower_quantised_rsqrt};
  all["EXP"] = all["Exp"] = Function{OW_REAL(expf)};
  all["LOG"] = all["Log"] = Function{OW_REAL(logf)};
  all["SIN"] = all["Sin"] = Function{OW_REAL(sinf)};
  all["COS"] = all["Cos"] = Function{OW_REAL(cosf)};
  all["FLOOR"] = all["Floor"] = Function{OW_REAL(floorf)};
  all["CEIL"] = all["Ceil"] = Function{OW_REAL(ceilf)};
  all["ROUND"] = all["Round"] = Function{OW_REAL(rintf)};
  all["LOGICAL_NOT"] = all["Not"] = logical_not;

  all["RELU"] = all["Relu"] = Function{OW_REAL(ow_real_relu), lower_quantised_relu};
  all["RELU6"] = Function{OW_REAL(ow_real_relu6), lower_quantised_relu6};
  all["RELU_N1_TO_1"] = Function{OW_REAL(ow_real_relu_n1_to_1), lower_quantised_relu_n1_to_1};
  all["RELU_0_TO_1"] = Function{OW_REAL(ow_real_relu_0_to_1)};
  all["LEAKY_RELU"] = leaky_relu;
  all["ELU"] = Function{OW_REAL(ow_real_elu), lower_quantised_elu};
  all["GELU"] = all["Gelu"] = gelu;
  all["HARD_SWISH"] = all["HardSwish"] =
      Function{OW_REAL(ow_real_hard_swish), lower_quantised_hard_swish};
  all["LOGISTIC"] = all["Sigmoid"] = Function{OW_REAL(ow_real_sigmoid), lower_quantised_logistic};
  all["TANH"] = all["Tanh"] = Function{OW_REAL(tanhf), lower_quantised_tanh};

  all["GeluByTanh"] = Function{OW_REAL(ow_real_gelu_by_tanh)};
  all["Silu"] = Function{OW_REAL(ow_real_silu)};
  all["Softplus"] = Function{OW_REAL(ow_real_softplus)};
  all["Erf"] = Function{OW_REAL(erff)};
  all["Expm1"] = Function{OW_REAL(expm1f)};
  all["Log1p"] = Function{OW_REAL(log1pf)};
  all["Tan"] = Function{OW_REAL(tanf)};
  all["Asin"] = Function{OW_REAL(asinf)};
  all["Acos"] = Function{OW_REAL(acosf)};
  all["Atan"] = Function{OW_REAL(atanf)};
  all["Sinh"] = Function{OW_REAL(sinhf)};
  all["Cosh"] = Function{OW_REAL(coshf)};
  all["Asinh"] = Function{OW_REAL(asinhf)};
  all["Acosh"] = Function{OW_REAL(acoshf)};
  all["Atanh"] = Function{OW_REAL(atanhf)};
}

}  // namespace opwright::firmware
