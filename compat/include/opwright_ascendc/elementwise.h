// Elementwise arithmetic. Each call comes by count, and by mask with repeats and strides.
#pragma once

#include "opwright_ascendc/vector.h"

// `Operand` is the type of the second input and `Params` that of the strides.
#define OW_TWO_INPUTS(Name, entry, Operand, Params, check)                              \
  template <typename T, bool kSetsMask = true>                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Operand& src1, \
            int32_t count) {                                                            \
    check;                                                                              \
    lowering::issue<entry>(#Name, dst, src0, lowering::second(src1),                    \
                           lowering::counted<T>(count, kSetsMask));                     \
  }                                                                                     \
  template <typename T, bool kSetsMask = true>                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Operand& src1, \
            lowering::Mask mask, uint8_t repeats, const Params& strides) {              \
    check;                                                                              \
    lowering::issue<entry>(#Name, dst, src0, lowering::second(src1),                    \
                           lowering::strided(mask.lanes(repeats, kSetsMask), strides)); \
  }

#define OW_BINARY(Name, entry, set) \
  OW_TWO_INPUTS(Name, entry, LocalTensor<T>, BinaryRepeatParams, OW_REQUIRE(Name, T, set))
#define OW_WITH_SCALAR(Name, entry, set) \
  OW_TWO_INPUTS(Name, entry, lowering::Scalar<T>, UnaryRepeatParams, OW_REQUIRE(Name, T, set))

#define OW_UNARY_CHECKED(Name, entry, check)                                             \
  template <typename T, bool kSetsMask = true>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {       \
    check;                                                                               \
    lowering::issue<entry>(#Name, dst, src, {}, lowering::counted<T>(count, kSetsMask)); \
  }                                                                                      \
  template <typename T, bool kSetsMask = true>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Mask mask,   \
            uint8_t repeats, const UnaryRepeatParams& strides) {                         \
    check;                                                                               \
    lowering::issue<entry>(#Name, dst, src, {},                                          \
                           lowering::strided(mask.lanes(repeats, kSetsMask), strides));  \
  }
#define OW_UNARY(Name, entry, set) OW_UNARY_CHECKED(Name, entry, OW_REQUIRE(Name, T, set))

// dst += src0 * src1, where dst may be wider.
#define OW_ACCUMULATING(Name, Operand, Params)                                                   \
  template <typename T, typename U, bool kSetsMask = true>                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const Operand& src1,          \
            int32_t count) {                                                                     \
    static_assert(lowering::kAccumulates<T, U>, #Name OW_ACCUMULATING_TYPES);                    \
    lowering::issue<ow_mul_add_dst>(#Name, dst, src0, lowering::second(src1),                    \
                                    lowering::counted<T, U>(count, kSetsMask));                  \
  }                                                                                              \
  template <typename T, typename U, bool kSetsMask = true>                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const Operand& src1,          \
            lowering::Mask mask, uint8_t repeats, const Params& strides) {                       \
    static_assert(lowering::kAccumulates<T, U>, #Name OW_ACCUMULATING_TYPES);                    \
    lowering::issue<ow_mul_add_dst>(#Name, dst, src0, lowering::second(src1),                    \
                                    lowering::strided(mask.lanes(repeats, kSetsMask), strides)); \
  }
#define OW_ACCUMULATING_TYPES \
  ": on this chip it takes half, float, or half into float only. Cast the data first."

namespace opwright::ascendc {

template <typename Dst, typename Src>
constexpr bool kAccumulates = is_in<Dst>(kReals) && is_in<Src>(kReals) &&
                              sizeof(Dst) >= sizeof(Src);

template <typename T>
void fill(const AscendC::LocalTensor<T>& dst, const T& value, const Layout& layout) {
  const ow_vector instruction = vector<T>("Duplicate", &dst.span(), nullptr, second(value), layout);
  ow_fill(&instruction);
}

template <typename T>
void iota(const char* name, const AscendC::LocalTensor<T>& dst, const T& first, const T& step,
          const Layout& layout) {
  const ow_vector instruction = vector<T>(name, &dst.span(), nullptr, second(first), layout);
  ow_iota(&instruction, bits_of(step));
}

}  // namespace opwright::ascendc

namespace AscendC {

OW_BINARY(Add, ow_add, kNumbers)
OW_BINARY(Sub, ow_sub, kNumbers)
OW_BINARY(Mul, ow_mul, kNumbers)
OW_BINARY(Div, ow_div, kReals)
OW_BINARY(Max, ow_max, kNumbers)
OW_BINARY(Min, ow_min, kNumbers)
OW_BINARY(And, ow_bit_and, kShortIntegers)
OW_BINARY(Or, ow_bit_or, kShortIntegers)
OW_BINARY(FusedMulAdd, ow_fused_mul_add, kReals)
OW_BINARY(FusedMulAddRelu, ow_fused_mul_add_relu, kReals)

#define OW_REALS_AND(Name, extra, name) \
  OW_REQUIRE_NAMED(Name, T, lowering::kReals | lowering::extra, "half, float or " name)
OW_TWO_INPUTS(AddRelu, ow_add_relu, LocalTensor<T>, BinaryRepeatParams,
              OW_REALS_AND(AddRelu, kInt16, "int16_t"))
OW_TWO_INPUTS(SubRelu, ow_sub_relu, LocalTensor<T>, BinaryRepeatParams,
              OW_REALS_AND(SubRelu, kInt16, "int16_t"))
OW_UNARY_CHECKED(Abs, ow_abs, OW_REALS_AND(Abs, kInt16, "int16_t"))
OW_UNARY_CHECKED(Relu, ow_relu, OW_REALS_AND(Relu, kInt32, "int32_t"))
#undef OW_REALS_AND

OW_WITH_SCALAR(Adds, ow_add, kNumbers)
OW_WITH_SCALAR(Muls, ow_mul, kNumbers)
OW_WITH_SCALAR(Maxs, ow_max, kNumbers)
OW_WITH_SCALAR(Mins, ow_min, kNumbers)
OW_WITH_SCALAR(LeakyRelu, ow_leaky_relu, kReals)
OW_WITH_SCALAR(ShiftLeft, ow_shift_left, kIntegers)
OW_WITH_SCALAR(ShiftRight, ow_shift_right, kIntegers)

OW_UNARY(Exp, ow_exp, kReals)
OW_UNARY(Ln, ow_ln, kReals)
OW_UNARY(Sqrt, ow_sqrt, kReals)
OW_UNARY(Rsqrt, ow_rsqrt, kReals)
OW_UNARY(Reciprocal, ow_reciprocal, kReals)
OW_UNARY(Not, ow_bit_not, kShortIntegers)

OW_ACCUMULATING(MulAddDst, LocalTensor<U>, BinaryRepeatParams)
OW_ACCUMULATING(Axpy, lowering::Scalar<U>, UnaryRepeatParams)

// Kernels combine the masks of Compare as bytes. The instruction takes them in pairs.
#define OW_ON_MASK_BYTES(Name)                                                        \
  inline void Name(const LocalTensor<uint8_t>& dst, const LocalTensor<uint8_t>& src0, \
                   const LocalTensor<uint8_t>& src1, int32_t count) {                 \
    Name(dst.ReinterpretCast<uint16_t>(), src0.ReinterpretCast<uint16_t>(),           \
         src1.ReinterpretCast<uint16_t>(), count / 2 + count % 2);                    \
  }
OW_ON_MASK_BYTES(And)
OW_ON_MASK_BYTES(Or)
#undef OW_ON_MASK_BYTES

// Only signed types round.
template <typename T, bool kSetsMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Scalar<T> distance,
                lowering::Mask mask, uint8_t repeats, const UnaryRepeatParams& strides,
                bool rounds) {
  if (!rounds || !std::is_signed_v<T>)
    return AscendC::ShiftRight<T, kSetsMask>(dst, src, distance, mask, repeats, strides);
  lowering::issue<ow_shift_right_round>("ShiftRight", dst, src, lowering::second(distance),
                                        lowering::strided(mask.lanes(repeats, kSetsMask), strides));
}

template <typename T, bool kSetsMask = true>
void Duplicate(const LocalTensor<T>& dst, lowering::Scalar<T> value, int32_t count) {
  OW_REQUIRE(Duplicate, T, kWords);
  lowering::fill(dst, value, lowering::counted<T>(count, kSetsMask));
}

template <typename T, bool kSetsMask = true>
void Duplicate(const LocalTensor<T>& dst, lowering::Scalar<T> value, lowering::Mask mask,
               uint8_t repeats, uint16_t block_stride, uint8_t repeat_stride) {
  OW_REQUIRE(Duplicate, T, kWords);
  lowering::fill(dst, value, {mask.lanes(repeats, kSetsMask), {block_stride}, {repeat_stride}});
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, lowering::Scalar<T> first, uint32_t count) {
  OW_REQUIRE(CreateVecIndex, T, kNumbers);
  lowering::iota<T>("CreateVecIndex", dst, first, 1, lowering::counted<T>(count));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, lowering::Scalar<T> first, lowering::Mask mask,
                    uint8_t repeats, uint16_t block_stride, uint8_t repeat_stride) {
  OW_REQUIRE(CreateVecIndex, T, kNumbers);
  lowering::iota<T>("CreateVecIndex", dst, first, 1,
                    {mask.lanes(repeats, true), {block_stride}, {repeat_stride}});
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, lowering::Scalar<T> first,
                      lowering::Scalar<T> step, int32_t count) {
  OW_REQUIRE(ArithProgression, T, kNumbers);
  lowering::iota<T>("ArithProgression", dst, first, step, lowering::counted<T>(count));
}

template <typename T>
void Arange(const LocalTensor<T>& dst, lowering::Scalar<T> first, lowering::Scalar<T> step,
            int32_t count) {
  AscendC::ArithProgression(dst, first, step, count);
}

}  // namespace AscendC

#undef OW_TWO_INPUTS
#undef OW_BINARY
#undef OW_WITH_SCALAR
#undef OW_UNARY_CHECKED
#undef OW_UNARY
#undef OW_ACCUMULATING
#undef OW_ACCUMULATING_TYPES
