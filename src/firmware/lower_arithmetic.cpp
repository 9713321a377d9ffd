// Operators on two numbers, and ADD_N.
#include "firmware/elementwise.h"
#include "firmware/kernels/functions.h"
#include "firmware/sum_scales.h"

namespace opwright::firmware {
namespace {

constexpr std::string_view kFused = "fused_activation_function";

int64_t activation_of(const Operation& operation) {
  return operation.has(kFused) ? operation.whole(kFused) : kNoActivation;
}

// The kernels of an operator. It lacks those for the types that it does not take.
struct Arithmetic {
  std::map<int32_t, Kernel> plain;  // by type
  Kernel bounded;                   // for float32 with a fused activation
  Lowering quantised;

  void operator()(Operation& operation) const {
    const Tensor& output = operation.output();
    if (quantised && is_narrow(output)) return quantised(operation);
    const auto found = plain.find(output.dtype());
    if (found == plain.end()) refuse_type(output.dtype());
    require_dtype(operation.input(0), output.dtype());
    require_dtype(operation.input(1), output.dtype());
    const Rows rows = rows_of(operation, {&operation.input(0), &operation.input(1)});
    if (output.dtype() == OW_DTYPE_FLOAT32 && operation.has(kFused) && bounded.run != nullptr) {
      const Bounds<float> bounds = real_bounds(activation_of(operation));
      return operation.call(bounded, ow_bounded_pairs{pairs_of(rows), bounds.least, bounds.most},
                            rows.arguments, rows.loops);
    }
    operation.call(found->second, pairs_of(rows), rows.arguments, rows.loops);
    // TFLite Micro's ADD of int32 ignores its activation.
    if (activation_of(operation) != kNoActivation && operation.key() != "ADD")
      limit_wholes(operation);
  }

  static void limit_wholes(Operation& operation) {
    const Tensor& output = operation.output();
    if (output.dtype() != OW_DTYPE_INT32)
      fail(OW_UNSUPPORTED, "a fused activation is not supported for {}", describe(output.type));
    const Bounds<float> bounds = real_bounds(activation_of(operation));
    const ow_limits limits = {static_cast<int32_t>(output.count()),
                              static_cast<int32_t>(bounds.least),
                              bounds.most > 6 ? INT32_MAX : static_cast<int32_t>(bounds.most)};
    operation.call(OW_KERNEL((ow_limit<int32_t>)), limits, {out(output), out(output)});
  }
};

// One kernel for int8, and one for int16.
struct Narrow {
  Kernel of_int8;
  Kernel of_int16;

  const Kernel& for_inputs(const Operation& operation) const {
    const int32_t dtype = operation.output().dtype();
    require_dtype(operation.input(0), dtype);
    require_dtype(operation.input(1), dtype);
    return dtype == OW_DTYPE_INT8 ? of_int8 : of_int16;
  }
};

void zip_aligned(Operation& operation, const Narrow& kernels, const SumScales& scales) {
  const auto operand = [&](const SumScales::Term& term) -> ow_operand {
    return {term.zero_point, scales.left_shift, term.scale.multiplier, -term.scale.shift};
  };
  const Rows rows = rows_of(operation, {&operation.input(0), &operation.input(1)});
  const ow_aligned_pairs pairs = {
      pairs_of(rows), operand(scales.inputs[0]), operand(scales.inputs[1]),
      outcome_of(operation.output(), scales.output.scale, activation_of(operation))};
  operation.call(kernels.for_inputs(operation), pairs, rows.arguments, rows.loops);
}

ow_factors factors_of(const Operation& operation, const Rows& rows, double factor) {
  return {pairs_of(rows), operation.input(0).zero_point(), operation.input(1).zero_point(),
          outcome_of(operation.output(), fixed_scale(factor), activation_of(operation))};
}

void zip_factors(Operation& operation, const Narrow& kernels, double factor) {
  const Rows rows = rows_of(operation, {&operation.input(0), &operation.input(1)});
  operation.call(kernels.for_inputs(operation), factors_of(operation, rows, factor), rows.arguments,
                 rows.loops);
}

#define OW_NARROW(kernel, function) \
  Narrow { OW_KERNEL((kernel<int8_t, function>)), OW_KERNEL((kernel<int16_t, function>)) }

void quantised_add(Operation& operation) {
  zip_aligned(operation, OW_NARROW(ow_zip_aligned, ow_plus), sum_scales_of(operation));
}

void quantised_sub(Operation& operation) {
  zip_aligned(operation, OW_NARROW(ow_zip_aligned, ow_minus), sum_scales_of(operation));
}

void quantised_squared_difference(Operation& operation) {
  const Tensor& a = operation.input(0);
  const Tensor& b = operation.input(1);
  const int32_t left_shift = a.dtype() == OW_DTYPE_INT8 ? 7 : 0;
  const double common = 2.0 * std::max(a.scale(), b.scale());
  const float unit = std::ldexp(operation.output().scale(), 2 * left_shift);
  zip_aligned(operation, OW_NARROW(ow_zip_aligned, ow_squared_minus),
              {.left_shift = left_shift,
               .inputs = {{a.zero_point(), fixed_scale(a.scale() / common)},
                          {b.zero_point(), fixed_scale(b.scale() / common)}},
               .output = {.scale = fixed_scale(common * common / unit)}});
}

double factor_of_product(const Operation& operation) {
  return double{operation.input(0).scale()} * operation.input(1).scale() /
         operation.output().scale();
}

void quantised_mul(Operation& operation) {
  zip_factors(operation, OW_NARROW(ow_zip_factors, ow_quantised_product),
              factor_of_product(operation));
}

void quantised_div(Operation& operation) {
  zip_factors(
      operation, OW_NARROW(ow_zip_factors, ow_quantised_quotient),
      operation.input(0).scale() / (operation.input(1).scale() * operation.output().scale()));
}

void quantised_prelu(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  require_dtype(input, output.dtype());
  const Rows rows = rows_of(operation, {&input, &operation.input(1)});
  const ow_slopes slopes = {
      factors_of(operation, rows, factor_of_product(operation)),
      outcome_of(output, fixed_scale(double{input.scale()} / output.scale()))};
  with_type<int8_t, int16_t>(input.dtype(), [&]<typename T> {
    with_type<int8_t, T>(operation.input(1).dtype(), [&]<typename Slope> {
      operation.call(OW_KERNEL((ow_prelu<T, Slope>), T, Slope), slopes, rows.arguments, rows.loops);
    });
  });
}

void quantised_add_n(Operation& operation) {
  const Tensor& output = operation.output();
  const LongSum sum = long_sum_of(operation.input(0), output);
  const size_t bytes = output.count() * sizeof(int32_t);
  Tensor sums = operation.scratch(bytes);
  sums.type = {OW_DTYPE_INT32, output.dims()};
  // As in TFLite Micro, the sum starts with one term for a stored 0.
  const auto start = ir::Array::of_number(OW_DTYPE_INT32, ow_add_term(&sum.terms, 0, 0));
  fill(operation, operation.constant("start", start), sums);
  with_type<int8_t, int16_t>(output.dtype(), [&]<typename T> {
    for (const Tensor& input : operation.inputs()) {
      require(input.type.is_quantised_like(operation.input(0).type),
              "its inputs differ in scale or zero point");
      operation.call(OW_KERNEL((ow_add_terms<T>), T), sum.terms, {in(input), out(sums)});
    }
    operation.call(OW_KERNEL((ow_requantise<int32_t, T>), T),
                   ow_requantisation{sum.terms.count, 0, sum.outcome}, {out(sums), out(output)});
  });
}

void add_n(Operation& operation, const Arithmetic& add) {
  const Tensor& output = operation.output();
  for (size_t i = 0; i < std::max<size_t>(operation.inputs().size(), 2); ++i) {
    require_dtype(operation.input(i), output.dtype());
    require_shape(operation.input(i), output.dims());
  }
  if (is_narrow(output)) return quantised_add_n(operation);
  if (!add.plain.contains(output.dtype())) refuse_type(output.dtype());
  for (size_t i = 1; i < operation.inputs().size(); ++i) {
    operation.call(
        add.plain.at(output.dtype()), ow_pairs{static_cast<int32_t>(output.count()), 1, 1},
        {i == 1 ? in(operation.input(0)) : out(output), in(operation.input(i)), out(output)});
  }
}

}  // namespace

#define OW_ZIP(T, function) \
  { dtype_of<T>(), OW_KERNEL((ow_zip<T, function>)) }
#define OW_WHOLES(function) OW_ZIP(int32_t, function), OW_ZIP(int64_t, function)
#define OW_DIVISIONS(function) \
  OW_ZIP(int32_t, function<int32_t>), OW_ZIP(int64_t, function<int64_t>)
#define OW_FUSABLE(real, wholes) {OW_ZIP(float, real), wholes}, OW_KERNEL((ow_zip_bounded<real>))
// As in TFLite Micro, these take quantised numbers as they are stored.
#define OW_EXTREME(real, whole)                                                           \
  {                                                                                       \
    OW_ZIP(float, real), OW_WHOLES(whole), OW_ZIP(int8_t, whole), OW_ZIP(uint8_t, whole), \
        OW_ZIP(int16_t, whole)                                                            \
  }

void add_arithmetic_lowerings(Lowerings& all) {
  const Arithmetic add = {OW_FUSABLE(ow_real_add, OW_WHOLES(ow_whole_add)), quantised_add};
  all["ADD"] = all["Add"] = add;
  all["ADD_N"] = [add](Operation& operation) { add_n(operation, add); };
  all["SUB"] = all["Sub"] =
      Arithmetic{OW_FUSABLE(ow_real_sub, OW_WHOLES(ow_whole_sub)), quantised_sub};
  all["MUL"] = all["Mul"] =
      Arithmetic{OW_FUSABLE(ow_real_mul, OW_WHOLES(ow_whole_mul)), quantised_mul};
  all["DIV"] = all["Div"] = all["TruncatedDiv"] =
      Arithmetic{OW_FUSABLE(ow_real_div, OW_DIVISIONS(ow_whole_div)), quantised_div};
  all["FLOOR_DIV"] = all["FloorDiv"] =
      Arithmetic{{OW_ZIP(float, ow_real_floor_div), OW_DIVISIONS(ow_whole_floor_div)}};
  all["FLOOR_MOD"] = all["Mod"] =
      Arithmetic{{OW_ZIP(float, ow_real_floor_mod), OW_DIVISIONS(ow_whole_floor_mod)}};
  all["TruncatedMod"] = Arithmetic{{OW_ZIP(float, fmodf), OW_DIVISIONS(ow_whole_mod)}};
  all["MAXIMUM"] = all["Max"] = Arithmetic{OW_EXTREME(ow_real_max, ow_whole_max)};
  all["MINIMUM"] = all["Min"] = Arithmetic{OW_EXTREME(ow_real_min, ow_whole_min)};
  all["POW"] = all["Pow"] = Arithmetic{{OW_ZIP(float, powf)}};
  all["ATAN2"] = Arithmetic{{OW_ZIP(float, atan2f)}};
  all["PRELU"] = Arithmetic{{OW_ZIP(float, ow_real_prelu)}, {}, quantised_prelu};
  all["SQUARED_DIFFERENCE"] = Arithmetic{
      {OW_ZIP(float, ow_real_squared_difference), OW_WHOLES(ow_whole_squared_difference)},
      {},
      quantised_squared_difference};
  all["LOGICAL_AND"] = all["And"] =
      Arithmetic{{{OW_DTYPE_BOOL, OW_KERNEL((ow_zip<uint8_t, ow_both>))}}};
  all["LOGICAL_OR"] = all["Or"] =
      Arithmetic{{{OW_DTYPE_BOOL, OW_KERNEL((ow_zip<uint8_t, ow_either>))}}};
}

}  // namespace opwright::firmware
