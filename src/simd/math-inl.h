// Functions of float vectors, with IEEE results for NaN, infinity, zero and subnormals, which
// Highway's own Exp, Log, Min and Max do not give.
#if defined(OPWRIGHT_SIMD_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPWRIGHT_SIMD_MATH_INL
#undef OPWRIGHT_SIMD_MATH_INL
#else
#define OPWRIGHT_SIMD_MATH_INL
#endif

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {

// ln 2 in two parts. The first has few bits, so that its multiples are exact.
constexpr float kLn2High = 0x1.62e4p-1F;
constexpr float kLn2Low = 1.42860682e-6F;

template <typename Vector>
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return hn::Max(a, b);
}

template <typename Vector>
HWY_INLINE Vector minimum(Vector a, Vector b) {
  return hn::Min(a, b);
}

// Of two equal numbers only zeros differ, in the sign bit.
HWY_INLINE Floats maximum(Floats a, Floats b) {
  const Floats larger = hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
  return hn::IfThenElse(hn::Eq(a, b), hn::And(a, b), larger);
}

HWY_INLINE Floats minimum(Floats a, Floats b) {
  const Floats smaller = hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
  return hn::IfThenElse(hn::Eq(a, b), hn::Or(a, b), smaller);
}

// Of two zeros it gives either.
HWY_INLINE Floats larger_or_nan(Floats a, Floats b) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  return hn::Or(hn::Max(a, b), hn::VecFromMask(FloatTag(), hn::IsNaN(a)));
#else
  return maximum(a, b);
#endif
}

// The highest power's coefficient comes first.
template <typename... Rest>
HWY_INLINE Floats polynomial(Floats x, float highest, Rest... rest) {
  Floats sum = splat(highest);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

// In these two, NaN passes through.
HWY_INLINE Floats at_least(Floats x, float lowest) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  return hn::Max(splat(lowest), x);  // x86 keeps the second operand
#else
  return maximum(splat(lowest), x);
#endif
}

HWY_INLINE Floats clamp(Floats x, float lowest, float highest) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  return hn::Min(splat(highest), at_least(x, lowest));
#else
  return minimum(splat(highest), at_least(x, lowest));
#endif
}

// x * 2^power, for a whole power within twice the exponent's range.
HWY_INLINE Floats scale(Floats x, Floats power) {
#if HWY_TARGET == HWY_AVX3
  return Floats{_mm512_scalef_ps(x.raw, power.raw)};
#else
  const Ints whole = hn::ConvertTo(IntTag(), hn::IfThenZeroElse(hn::IsNaN(power), power));
  const Ints first = hn::ShiftRight<1>(whole);
  const Ints bias = hn::Set(IntTag(), 127);
  const Words first_factor = hn::BitCast(WordTag(), hn::Add(first, bias));
  const Words second_factor = hn::BitCast(WordTag(), hn::Add(hn::Sub(whole, first), bias));
  return hn::Mul(hn::Mul(x, from_bits(hn::ShiftLeft<23>(first_factor))),
                 from_bits(hn::ShiftLeft<23>(second_factor)));
#endif
}

// Within 2 units in the last place.
HWY_INLINE Floats exp(Floats x) {
  x = clamp(x, -104, 89);
  const Floats rounder = splat(0x1.8p23F);
  const Floats power = hn::Sub(hn::MulAdd(x, splat(1.44269504F), rounder), rounder);
  Floats r = hn::NegMulAdd(power, splat(kLn2High), x);
  r = hn::NegMulAdd(power, splat(kLn2Low), r);
  // 1 + r + r^2 q(r), with q fitted for relative error on |r| <= ln(2) / 2.
  Floats sum = hn::MulAdd(splat(0.00138145597F), r, splat(0.00836873558F));
  sum = hn::MulAdd(sum, r, splat(0.0416683899F));
  sum = hn::MulAdd(sum, r, splat(0.166665205F));
  sum = hn::MulAdd(sum, r, splat(0.499999934F));
  sum = hn::MulAdd(sum, r, splat(1));
  return scale(hn::MulAdd(sum, r, splat(1)), power);
}

// Within 2 units in the last place.
HWY_INLINE Floats ln(Floats x) {
  const auto is_subnormal = hn::Lt(x, splat(0x1p-126F));
  const Floats normal = hn::IfThenElse(is_subnormal, hn::Mul(x, splat(0x1p24F)), x);
  // x = (1 + f) 2^power, with 1 + f from sqrt(1/2) to sqrt(2).
  const Words root_half = bits_of(splat(0.70710678F));
  const Words offset = hn::Sub(bits_of(normal), root_half);
  const Floats f =
      hn::Sub(from_bits(hn::Add(hn::And(offset, word(0x7FFFFF)), root_half)), splat(1));
  const Floats power =
      hn::Sub(hn::ConvertTo(FloatTag(), hn::ShiftRight<23>(hn::BitCast(IntTag(), offset))),
              hn::IfThenElseZero(is_subnormal, splat(24)));
  // ln(1 + f) = 2 atanh(s), and 2 s = f - s f.
  const Floats s = hn::Div(f, hn::Add(f, splat(2)));
  const Floats s2 = hn::Mul(s, s);
  Floats series = hn::MulAdd(splat(2.0F / 9), s2, splat(2.0F / 7));
  series = hn::MulAdd(series, s2, splat(2.0F / 5));
  series = hn::MulAdd(series, s2, splat(2.0F / 3));
  const Floats small =
      hn::NegMulAdd(s, hn::NegMulAdd(series, s2, f), hn::Mul(power, splat(kLn2Low)));
  Floats result = hn::MulAdd(power, splat(kLn2High), hn::Add(small, f));
  result = hn::IfThenElse(hn::Lt(x, splat(kInfinity)), result, x);
  result = hn::IfThenElse(hn::Lt(x, splat(0)), hn::NaN(FloatTag()), result);
  return hn::IfThenElse(hn::Eq(x, splat(0)), splat(-kInfinity), result);
}

// To a whole number, keeping the sign of zero.
template <ow_rounding kMode>
HWY_INLINE Floats round_whole(Floats x) {
  const Floats size = hn::Abs(x);
  const Floats rounder = splat(0x1p23F);
  const Floats nearest =
      hn::IfThenElse(hn::Lt(size, rounder), hn::Sub(hn::Add(size, rounder), rounder), size);
  const Floats below = hn::IfThenElse(hn::Gt(nearest, size), hn::Sub(nearest, splat(1)), nearest);
  const Floats above = hn::IfThenElse(hn::Lt(nearest, size), hn::Add(nearest, splat(1)), nearest);
  Floats whole = nearest;
  if constexpr (kMode == OW_ROUND_TO_ZERO) whole = below;
  if constexpr (kMode == OW_ROUND_DOWN) whole = hn::IfThenElse(hn::Lt(x, splat(0)), above, below);
  if constexpr (kMode == OW_ROUND_UP) whole = hn::IfThenElse(hn::Lt(x, splat(0)), below, above);
  if constexpr (kMode == OW_ROUND_NEAREST_AWAY) {
    whole = hn::IfThenElse(hn::Ge(hn::Sub(size, below), splat(0.5F)), above, below);
  }
  return hn::CopySignToAbs(whole, x);
}

}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
