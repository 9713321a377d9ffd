// The fast forms of isa/elementwise.h.
#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/elementwise.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

struct Accumulating : Binary {
  static constexpr bool kReadsDst = true;
};

struct Constant : Binary {
  static constexpr bool kReadsA = false;
};

template <typename Vector>
HWY_INLINE Vector relu(Vector x) {
  return maximum(x, hn::Xor(x, x));
}

#define OW_OPERATION(Name, Arity, expression)                                            \
  struct Name : Arity {                                                                  \
    template <typename Vector>                                                           \
    static HWY_INLINE Vector apply([[maybe_unused]] Vector a, [[maybe_unused]] Vector b, \
                                   [[maybe_unused]] Vector dst) {                        \
      return expression;                                                                 \
    }                                                                                    \
  }

// Products are rounded before they are added, as on a CPU without fused multiply-add.
OW_OPERATION(Add, Binary, hn::Add(a, b));
OW_OPERATION(Sub, Binary, hn::Sub(a, b));
OW_OPERATION(Mul, Binary, hn::Mul(a, b));
OW_OPERATION(Div, Binary, hn::Div(a, b));
OW_OPERATION(Max, Binary, maximum(a, b));
OW_OPERATION(Min, Binary, minimum(a, b));
OW_OPERATION(AddRelu, Binary, relu(hn::Add(a, b)));
OW_OPERATION(SubRelu, Binary, relu(hn::Sub(a, b)));
OW_OPERATION(MulAddDst, Accumulating, hn::Add(hn::Mul(a, b), dst));
OW_OPERATION(FusedMulAdd, Accumulating, hn::Add(hn::Mul(a, dst), b));
OW_OPERATION(FusedMulAddRelu, Accumulating, relu(hn::Add(hn::Mul(a, dst), b)));
OW_OPERATION(LeakyRelu, Binary, hn::IfThenElse(hn::Lt(a, splat(0)), hn::Mul(a, b), a));
OW_OPERATION(BitAnd, Binary, hn::And(a, b));
OW_OPERATION(BitOr, Binary, hn::Or(a, b));
OW_OPERATION(BitNot, Unary, hn::Not(a));
OW_OPERATION(Identity, Unary, a);
OW_OPERATION(Fill, Constant, b);
OW_OPERATION(Abs, Unary, hn::Abs(a));
OW_OPERATION(Relu, Unary, relu(a));
OW_OPERATION(Exp, Unary, exp(a));
OW_OPERATION(Ln, Unary, ln(a));
OW_OPERATION(Sqrt, Unary, hn::Sqrt(a));
OW_OPERATION(Rsqrt, Unary, hn::Div(splat(1), hn::Sqrt(a)));
OW_OPERATION(Reciprocal, Unary, hn::Div(splat(1), a));
OW_OPERATION(Sigmoid, Unary, hn::Div(splat(1), hn::Add(splat(1), exp(hn::Neg(a)))));
OW_OPERATION(Floor, Unary, round_whole<OW_ROUND_DOWN>(a));
OW_OPERATION(Ceil, Unary, round_whole<OW_ROUND_UP>(a));
OW_OPERATION(Rint, Unary, round_whole<OW_ROUND_NEAREST_EVEN>(a));
OW_OPERATION(Trunc, Unary, round_whole<OW_ROUND_TO_ZERO>(a));
#undef OW_OPERATION

constexpr size_t kChainVectors = 8;

template <typename Op>
HWY_INLINE void follow(Floats (&values)[kChainVectors], const Link& link, size_t first) {
  const auto* operand = static_cast<const float*>(link.operand);
  const auto with = [&](auto other) HWY_ATTR {
    if (link.is_reversed) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kChainVectors; ++i)
        values[i] = Op::apply(other(i), values[i], values[i]);
    } else {
#pragma GCC unroll 8
      for (size_t i = 0; i < kChainVectors; ++i)
        values[i] = Op::apply(values[i], other(i), values[i]);
    }
  };
  if constexpr (!Op::kReadsB) {
#pragma GCC unroll 8
    for (Floats& value : values) value = Op::apply(value, value, value);
  } else if (link.second == kScalar) {
    with([fixed = *operand](size_t /*i*/) HWY_ATTR { return splat(fixed); });
  } else {
    with([&](size_t i)
             HWY_ATTR { return hn::LoadU(FloatTag(), operand + first + i * kFloatLanes); });
  }
}

HWY_FLATTEN void chain(void* dst, const void* src, const Link* links, size_t link_count,
                       size_t count) {
  static_assert(kChainElements % (kChainVectors * kFloatLanes) == 0);
  for (size_t first = 0; first < count; first += kChainVectors * kFloatLanes) {
    Floats values[kChainVectors];
#pragma GCC unroll 8
    for (size_t i = 0; i < kChainVectors; ++i)
      values[i] = hn::LoadU(FloatTag(), static_cast<const float*>(src) + first + i * kFloatLanes);
    for (const Link* link = links; link != links + link_count; ++link) {
      switch (link->op) {
#define OW_CASE(OP, Op)               \
  case OW_OP_##OP:                    \
    follow<Op>(values, *link, first); \
    break;
        OW_CASE(ADD, Add)
        OW_CASE(SUB, Sub)
        OW_CASE(MUL, Mul)
        OW_CASE(DIV, Div)
        OW_CASE(MAX, Max)
        OW_CASE(MIN, Min)
        OW_CASE(RELU, Relu)
        OW_CASE(ABS, Abs)
        OW_CASE(EXP, Exp)
        OW_CASE(SIGMOID, Sigmoid)
#undef OW_CASE
        default:
          break;
      }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < kChainVectors; ++i)
      hn::StoreU(values[i], FloatTag(), static_cast<float*>(dst) + first + i * kFloatLanes);
  }
}

// Shifts take their distance as a number, not as a vector.
template <typename T, bool kLeft>
void shift(void* dst, const void* a, const void* b, size_t count) {
  constexpr int kBits = 8 * sizeof(T);
  T distance;
  std::memcpy(&distance, b, sizeof distance);
  const bool loses_all = static_cast<hwy::MakeUnsigned<T>>(distance) >= kBits;
  const int steps = loses_all ? kBits - 1 : static_cast<int>(distance);
  const int extra = loses_all ? 1 : 0;
  const Input<Plain<T>, Reading::kEach> input(a);
  for (size_t i = 0; i < count; i += Plain<T>::kLanes) {
    const size_t rest = count - i;
    auto value = rest >= Plain<T>::kLanes ? input.whole(i) : input.some(i, rest);
    value = kLeft ? hn::ShiftLeftSame(hn::ShiftLeftSame(value, steps), extra)
                  : hn::ShiftRightSame(hn::ShiftRightSame(value, steps), extra);
    if (rest >= Plain<T>::kLanes) {
      Plain<T>::store(value, static_cast<T*>(dst) + i);
    } else {
      store_some<Plain<T>>(value, static_cast<T*>(dst) + i, rest);
    }
  }
}

// Plain, so that the compiler vectorises it for each target.
template <typename T>
void iota(void* dst, const void* a, const void* b, size_t count) {
  T first;
  T step;
  std::memcpy(&first, a, sizeof first);
  std::memcpy(&step, b, sizeof step);
  for (int32_t i = 0; i < static_cast<int32_t>(count); ++i)
    static_cast<T*>(dst)[i] = first + step * static_cast<T>(i);
}

template <typename Op, typename Codec>
void add(Routines& table, ow_op op, std::initializer_list<ow_type> types) {
  for (const ow_type type : types) {
    table.map[op][type][kScalar] = &map<Op, Codec, Codec, kScalar>;
    if constexpr (Op::kReadsA && Op::kReadsB)
      table.map[op][type][kArray] = &map<Op, Codec, Codec, kArray>;
  }
}

template <typename Op>
void add_reals(Routines& table, ow_op op) {
  add<Op, Float>(table, op, {OW_FLOAT32});
  add<Op, Half>(table, op, {OW_FLOAT16});
}

template <typename Op>
void add_numbers(Routines& table, ow_op op) {
  add_reals<Op>(table, op);
  add<Op, Plain<int16_t>>(table, op, {OW_INT16});
  add<Op, Plain<int32_t>>(table, op, {OW_INT32});
}

template <typename Op>
void add_bit_patterns(Routines& table, ow_op op) {
  add<Op, Plain<uint16_t>>(table, op, {OW_INT16, OW_UINT16, OW_FLOAT16, OW_BFLOAT16});
  add<Op, Plain<uint32_t>>(table, op, {OW_INT32, OW_UINT32, OW_FLOAT32});
}

template <typename T>
void add_shifts(Routines& table, ow_type type) {
  table.map[OW_OP_SHIFT_LEFT][type][kScalar] = &shift<hwy::MakeUnsigned<T>, true>;
  table.map[OW_OP_SHIFT_RIGHT][type][kScalar] = &shift<T, false>;
}

void fill_table(Routines& table) {
  add_numbers<Add>(table, OW_OP_ADD);
  add_numbers<Sub>(table, OW_OP_SUB);
  add_numbers<Mul>(table, OW_OP_MUL);
  add_numbers<Max>(table, OW_OP_MAX);
  add_numbers<Min>(table, OW_OP_MIN);
  add_numbers<Abs>(table, OW_OP_ABS);
  add_numbers<Relu>(table, OW_OP_RELU);
  add<Add, BFloat16>(table, OW_OP_ADD, {OW_BFLOAT16});  // for atomic copies
  add_reals<Div>(table, OW_OP_DIV);
  add_reals<AddRelu>(table, OW_OP_ADD_RELU);
  add_reals<SubRelu>(table, OW_OP_SUB_RELU);
  add_reals<MulAddDst>(table, OW_OP_MUL_ADD_DST);
  add_reals<FusedMulAdd>(table, OW_OP_FUSED_MUL_ADD);
  add_reals<FusedMulAddRelu>(table, OW_OP_FUSED_MUL_ADD_RELU);
  add_reals<LeakyRelu>(table, OW_OP_LEAKY_RELU);
  add_reals<Exp>(table, OW_OP_EXP);
  add_reals<Ln>(table, OW_OP_LN);
  add_reals<Sqrt>(table, OW_OP_SQRT);
  add_reals<Rsqrt>(table, OW_OP_RSQRT);
  add_reals<Reciprocal>(table, OW_OP_RECIPROCAL);
  add_reals<Sigmoid>(table, OW_OP_SIGMOID);
  add_reals<Floor>(table, OW_OP_FLOOR);
  add_reals<Ceil>(table, OW_OP_CEIL);
  add_reals<Rint>(table, OW_OP_RINT);
  add_reals<Trunc>(table, OW_OP_TRUNC);
  add_bit_patterns<BitAnd>(table, OW_OP_BIT_AND);
  add_bit_patterns<BitOr>(table, OW_OP_BIT_OR);
  add_bit_patterns<BitNot>(table, OW_OP_BIT_NOT);
  add_bit_patterns<Identity>(table, OW_OP_IDENTITY);
  add_bit_patterns<Fill>(table, OW_OP_FILL);
  add_shifts<int16_t>(table, OW_INT16);
  add_shifts<uint16_t>(table, OW_UINT16);
  add_shifts<int32_t>(table, OW_INT32);
  add_shifts<uint32_t>(table, OW_UINT32);
  table.chain = &chain;
  table.iota[OW_FLOAT32] = &iota<float>;
  table.iota[OW_INT32] = &iota<uint32_t>;
  table.mul_add_half_to_float[kArray] = &map<MulAddDst, Float, Half, kArray>;
  table.mul_add_half_to_float[kScalar] = &map<MulAddDst, Float, Half, kScalar>;
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_elementwise(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
