// Quantised operators, which compute on float32.
#include <algorithm>
#include <bit>

#include "onnx/windows.h"

namespace opwright::onnx {
namespace {

Value as_floats(const Value& x) { return cast(x, OW_DTYPE_FLOAT32); }

// A scale or a zero point, so that it broadcasts over x. It may be nothing.
Value parameter(const Value& given, const Value& x, int64_t axis, int64_t block = 0) {
  if (!given) return {};
  if (ir::count_of(given.dims()) == 1) return as_scalar(given);
  if (block > 0) return gather(given, indices_to(size_of(x, axis)) / x.list({block}), axis);
  return given.rank() == 1 ? along(given, axis, x.rank()) : given;
}

Value node_parameter(const Call& call, size_t input) {
  return parameter(call.optional(input), call[0], call.whole("axis", 1),
                   call.whole("block_size", 0));
}

Value centred(const Value& x, const Value& zero) {
  const bool is_zero =
      !zero || (zero.is_constant() &&
                std::ranges::all_of(zero.wholes(), [](int64_t each) { return each == 0; }));
  return is_zero ? as_floats(x) : as_floats(x) - as_floats(zero);
}

// A cast saturates.
Value rounded(const Value& steps, const Value& zero, int32_t dtype) {
  const Value whole = op("Round", {as_floats(steps)});
  return cast(zero ? whole + as_floats(zero) : whole, dtype);
}

Outputs quantise(const Call& call) {
  const int32_t precision = call.dtype("precision", call[1].dtype());
  return rounded(cast(call[0], precision) / cast(node_parameter(call, 1), precision),
                 node_parameter(call, 2),
                 call.dtype("output_dtype", call.has(2) ? call[2].dtype() : OW_DTYPE_UINT8));
}

Outputs dequantise(const Call& call) {
  return cast(centred(call[0], node_parameter(call, 2)) * as_floats(node_parameter(call, 1)),
              call.dtype("output_dtype", call[1].dtype()));
}

Outputs quantise_to_fit(const Call& call) {
  const Value x = call[0];
  const Value lowest = minimum(op("ReduceMin", {x}), 0);
  const Value range = maximum(op("ReduceMax", {x}), 0) - lowest;
  const Value scale = where(equal(range, 0), 1, range / 255);
  const Value zero = rounded(0 - lowest / scale, {}, OW_DTYPE_UINT8);
  return {rounded(x / scale, zero, OW_DTYPE_UINT8), scale, zero};
}

// Sums of so many products of bytes are exact in float32.
Value integer_product(const Value& a, const Value& a_zero, const Value& b, const Value& b_zero) {
  constexpr int64_t kExactTerms = 256;
  const Value left = centred(a, parameter(a_zero, a, -2));
  const Value right = centred(b, parameter(b_zero, b, -1));
  const int64_t depth_axis = b.rank() > 1 ? -2 : 0;
  const int64_t depth = b.fixed_size(depth_axis);
  if (depth <= kExactTerms) return cast(matmul(left, right), OW_DTYPE_INT32);
  Value sum;
  for (int64_t first = 0; first < depth; first += kExactTerms) {
    const Value part = cast(matmul(slice(left, -1, first, first + kExactTerms),
                                   slice(right, depth_axis, first, first + kExactTerms)),
                            OW_DTYPE_INT32);
    sum = sum ? sum + part : part;
  }
  return sum;
}

Outputs quantised_product(const Call& call) {
  const Value factor = as_floats(parameter(call[1], call[0], -2)) *
                       as_floats(parameter(call[4], call[3], -1)) /
                       as_floats(parameter(call[6], call[0], -2));
  return rounded(as_floats(integer_product(call[0], call[2], call[3], call[5])) * factor,
                 parameter(call[7], call[0], -2), call[7].dtype());
}

Outputs integer_convolution(const Call& call) {
  const auto exact = [&](size_t input) {
    return cast(centred(call[input], parameter(call.optional(input + 2), call[input], 0)),
                OW_DTYPE_FLOAT64);
  };
  return cast(convolve(call, exact(0), exact(1), {}), OW_DTYPE_INT32);
}

Outputs quantised_convolution(const Call& call) {
  const Value x = call[0];
  const Value sums = convolve(call, centred(x, as_scalar(call[2])),
                              centred(call[3], parameter(call[5], call[3], 0)),
                              call.has(8) ? as_floats(call[8]) : Value());
  return rounded(sums * (as_scalar(call[1]) * parameter(call[4], x, 1) / as_scalar(call[6])),
                 as_scalar(call[7]), call[7].dtype());
}

// So many digits of a radix make a number of so many bits.
struct Code {
  explicit Code(const Call& call)
      : radix(call.sets("bits") ? int64_t{1} << std::clamp<int64_t>(call.whole("bits"), 0, 9)
                                : call.whole("radix")),
        digits(call.sets("bits") ? 1 : call.whole("group_size")) {
    int64_t count = 1;
    for (int64_t i = 0; i < std::max<int64_t>(digits, 1); ++i) {
      if (radix < 2 || radix > 256 || digits < 1 || __builtin_mul_overflow(count, radix, &count))
        refuse("its bits, radix or group_size is out of range");
    }
    bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(count - 1)));
  }

  int64_t radix;
  int64_t digits;
  int64_t bits;
};

Value powers(const Value& any, int64_t radix, int64_t count) {
  return binary("IntegerPow", static_cast<double>(radix), any.list(axes_between(0, count)));
}

// These go along the last axis of int64, with the lowest digit first.
Value into_digits(const Value& x, int64_t radix, int64_t count) {
  const Value digits =
      binary("Mod", unsqueeze(x, {-1}) / powers(x, radix, count), static_cast<double>(radix));
  return reshape(
      digits, joined(sizes_of(x, 0, x.rank() - 1), {count_of(digits, x.rank() - 1, x.rank() + 1)}));
}

Value from_digits(const Value& x, int64_t radix, int64_t count) {
  const Value length = x.list({count});
  const Value numbers = (size_of(x, -1) + length - 1) / length;
  const Value digits = reshape(pad(x, -1, 0, numbers * length - size_of(x, -1)),
                               joined(sizes_of(x, 0, x.rank() - 1), {numbers, count}));
  return reduce("ReduceSum", digits * powers(x, radix, count), {-1}, false);
}

int64_t word_bits(int32_t dtype) {
  if (dtype != OW_DTYPE_UINT8 && dtype != OW_DTYPE_UINT32)
    refuse("its words are uint8 or uint32, not {}", ow_dtype_name(dtype));
  return ow_dtype_bits(dtype);
}

Outputs pack(const Call& call) {
  const Code code(call);
  const int64_t axis = call.whole("axis", -1);
  const int32_t dtype = call.dtype("output_type", OW_DTYPE_UINT8);
  const Value bits = into_digits(
      from_digits(cast(move_axis(call[0], axis, -1), OW_DTYPE_INT64), code.radix, code.digits), 2,
      code.bits);
  return move_axis(cast(from_digits(bits, 2, word_bits(dtype)), dtype), -1, axis);
}

Outputs unpack(const Call& call) {
  const Code code(call);
  const int64_t axis = call.whole("axis", -1);
  const Value bits = into_digits(cast(move_axis(call[0], axis, -1), OW_DTYPE_INT64), 2,
                                 word_bits(call[0].dtype()));
  const Value digits = into_digits(from_digits(bits, 2, code.bits), code.radix, code.digits);
  return move_axis(cast(slice(digits, -1, 0, reshape(call[1], Sizes{1})), OW_DTYPE_UINT8), -1,
                   axis);
}

}  // namespace

Translations quantisation_translations() {
  constexpr const char* kWindow = "auto_pad dilations group kernel_shape pads strides";
  return {{"QuantizeLinear", "axis block_size output_dtype precision saturate", quantise},
          {"DequantizeLinear", "axis block_size output_dtype", dequantise},
          {"DynamicQuantizeLinear", "", quantise_to_fit},
          {"MatMulInteger", "",
           [](const Call& call) -> Outputs {
             return integer_product(call[0], call.optional(2), call[1], call.optional(3));
           }},
          {"QLinearMatMul", "", quantised_product},
          {"ConvInteger", kWindow, integer_convolution, "no fast kernel"},
          {"QLinearConv", kWindow, quantised_convolution, "sums in float32"},
          {"Pack", "axis bits group_size output_type radix", pack},
          {"Unpack", "axis bits group_size radix", unpack}};
}

}  // namespace opwright::onnx
