// The fast forms of the library's elementwise functions. Each is within 4 units in the last place.
#include "isa/functions.h"

#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/functions.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

HWY_NOINLINE Floats by_lane(Floats x, float (*function)(float)) {
  float lanes[kFloatLanes];
  Float::store(x, lanes);
  for (float& lane : lanes) lane = function(lane);
  return Float::load(lanes);
}

// sin(x + kQuarterTurns * pi / 2).
template <uint32_t kQuarterTurns>
HWY_INLINE Floats sine(Floats x) {
  const Floats rounder = splat(0x1.8p23F);
  const Floats shifted = hn::MulAdd(x, splat(0.636619772F), rounder);
  const Floats turns = hn::Sub(shifted, rounder);
  // pi / 2 in parts of 11 bits, whose multiples are exact while x is below 8192.
  Floats r = hn::NegMulAdd(turns, splat(0x1.92p0F), x);
  r = hn::NegMulAdd(turns, splat(0x1.fb4p-12F), r);
  r = hn::NegMulAdd(turns, splat(0x1.444p-24F), r);
  r = hn::NegMulAdd(turns, splat(0x1.68c234p-39F), r);
  const Floats s = hn::Mul(r, r);
  const Floats odd =
      hn::Mul(r, polynomial(s, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F));
  const Floats even =
      polynomial(s, -1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1.0F);
  const Words quadrant = hn::Add(bits_of(shifted), word(kQuarterTurns));
  const auto takes_even = hn::RebindMask(FloatTag(), hn::TestBit(quadrant, word(1)));
  const Words sign = hn::ShiftLeft<30>(hn::And(quadrant, word(2)));
  const Floats result = hn::Xor(hn::IfThenElse(takes_even, even, odd), from_bits(sign));
  const auto is_far = hn::Ge(hn::Abs(x), splat(8192));
  if (hn::AllFalse(FloatTag(), is_far)) return result;
  const auto exact = [](float v) {
    return kQuarterTurns == 0 ? __builtin_sinf(v) : __builtin_cosf(v);
  };
  return hn::IfThenElse(is_far, by_lane(x, exact), result);
}

HWY_INLINE Floats tanh(Floats x) {
  const Floats size = hn::Abs(x);
  const Floats s = hn::Mul(x, x);
  // Fitted for relative error.
  const Floats excess =
      polynomial(s, -0.00571703655F, 0.020650579F, -0.0537434953F, 0.133314912F, -0.333332839F);
  const Floats near = hn::MulAdd(hn::Mul(size, s), excess, size);
  const Floats far =
      hn::Sub(splat(1), hn::Div(splat(2), hn::Add(exp(hn::Add(size, size)), splat(1))));
  return hn::CopySign(hn::IfThenElse(hn::Lt(size, splat(0.625F)), near, far), x);
}

HWY_INLINE Floats erf(Floats x) {
  const Floats size = hn::Abs(x);
  // erf(x) / x - 1 and ln(erfc(x)), each fitted for the error of erf.
  const Floats excess = polynomial(hn::Mul(x, x), -0.000611129185F, 0.00501622833F, -0.0267819569F,
                                   0.1128223F, -0.376125324F, 0.128379155F);
  const Floats log_rest = polynomial(hn::Sub(clamp(size, 0, 4), splat(0.9F)), -2.09095559e-05F,
                                     0.000300572806F, -0.00218176231F, 0.0110880995F,
                                     -0.0457846783F, -0.830015861F, -2.47163407F, -1.59409725F);
  const Floats near = hn::MulAdd(size, excess, size);
  const Floats far = hn::Sub(splat(1), exp(log_rest));
  return hn::CopySign(hn::IfThenElse(hn::Lt(size, splat(0.9F)), near, far), x);
}

// x / (1 + exp(power)). Callers round the power as the reference does, since exp magnifies it.
HWY_INLINE Floats damp(Floats x, Floats power) { return hn::Div(x, hn::Add(splat(1), exp(power))); }

HWY_INLINE Floats gelu(Floats x) {
  const Floats cubic = hn::Mul(hn::Mul(x, x), splat(isa::kGeluCubic));
  return damp(x, hn::Mul(x, hn::Add(cubic, splat(isa::kGeluLinear))));
}

#define OW_FUNCTION(Name, Arity, expression)                                           \
  struct Name : Arity {                                                                \
    static HWY_INLINE Floats apply(Floats a, [[maybe_unused]] Floats b, Floats /**/) { \
      return expression;                                                               \
    }                                                                                  \
  }
OW_FUNCTION(Sin, Unary, sine<0>(a));
OW_FUNCTION(Cos, Unary, sine<1>(a));
OW_FUNCTION(Tanh, Unary, tanh(a));
OW_FUNCTION(Erf, Unary, erf(a));
OW_FUNCTION(Gelu, Unary, gelu(a));
OW_FUNCTION(SigmoidGelu, Unary, damp(a, hn::Mul(splat(-isa::kSigmoidGeluBeta), a)));
OW_FUNCTION(Swish, Binary, damp(a, hn::Mul(hn::Neg(b), a)));
#undef OW_FUNCTION

template <typename Op>
void add(Routines& table, ow_op op) {
  table.map[op][OW_FLOAT32][kScalar] = &map<Op, Float, Float, kScalar>;
  table.map[op][OW_FLOAT16][kScalar] = &map<Op, Half, Half, kScalar>;
}

void fill_table(Routines& table) {
  add<Sin>(table, OW_OP_SIN);
  add<Cos>(table, OW_OP_COS);
  add<Tanh>(table, OW_OP_TANH);
  add<Erf>(table, OW_OP_ERF);
  add<Gelu>(table, OW_OP_GELU);
  add<SigmoidGelu>(table, OW_OP_SIGMOID_GELU);
  add<Swish>(table, OW_OP_SWISH);
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_functions(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
