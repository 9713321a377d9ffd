// Conversions between element types.
#pragma once

#include "opwright_ascendc/vector.h"

namespace opwright::ascendc {

constexpr unsigned cast_targets(ow_type from) {
  switch (from) {
    case OW_FLOAT32:
      return kNumbers | kBFloat16 | kInt64;
    case OW_FLOAT16:
      return kFloat | kInt4 | kInt8 | kUint8 | kInt16 | kInt32;
    case OW_BFLOAT16:
    case OW_INT64:
      return kFloat | kInt32;
    case OW_INT4:
    case OW_INT8:
    case OW_UINT8:
      return kHalf;
    case OW_INT16:
      return kReals;
    case OW_INT32:
      return kReals | kInt16 | kInt64;
    default:
      return 0;
  }
}

template <typename To, typename From>
void combine_and_cast(const char* name, ow_op op, const AscendC::LocalTensor<To>& dst,
                      const AscendC::LocalTensor<From>& src0,
                      const AscendC::LocalTensor<From>& src1, const Layout& layout) {
  const ow_vector instruction =
      vector<To, From>(name, &dst.span(), &src0.span(), second(src1), layout);
  ow_combine_and_cast(&instruction, op);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_REQUIRE_CAST(To, From)                                           \
  static_assert(                                                            \
      lowering::is_in<To>(lowering::cast_targets(lowering::kTypeOf<From>)), \
      "Cast: this chip has no direct conversion between these types. Cast through float or half.")

template <typename To, typename From, bool kSetsMask = true>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
          uint32_t count) {
  OW_REQUIRE_CAST(To, From);
  lowering::issue<ow_cast>("Cast", dst, src, {}, lowering::counted<To, From>(count, kSetsMask),
                           static_cast<int>(mode));
}

template <typename To, typename From, bool kSetsMask = true>
void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
          lowering::Mask mask, uint8_t repeats, const UnaryRepeatParams& strides) {
  OW_REQUIRE_CAST(To, From);
  lowering::issue<ow_cast>("Cast", dst, src, {},
                           lowering::strided(mask.lanes(repeats, kSetsMask), strides),
                           static_cast<int>(mode));
}

#undef OW_REQUIRE_CAST

// An operation whose result is narrowed. `accepts` is a condition on To and From.
#define OW_NARROWING(Name, op, accepts, names)                                              \
  template <typename To, typename From, bool kSetsMask = true>                              \
  void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src0,                      \
            const LocalTensor<From>& src1, uint32_t count) {                                \
    static_assert(accepts, #Name ": on this chip it takes " names " only.");                \
    lowering::combine_and_cast(#Name, op, dst, src0, src1,                                  \
                               lowering::counted<To, From>(count, kSetsMask));              \
  }                                                                                         \
  template <typename To, typename From, bool kSetsMask = true>                              \
  void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src0,                      \
            const LocalTensor<From>& src1, lowering::Mask mask, uint8_t repeats,            \
            const BinaryRepeatParams& strides) {                                            \
    static_assert(accepts, #Name ": on this chip it takes " names " only.");                \
    lowering::combine_and_cast(#Name, op, dst, src0, src1,                                  \
                               lowering::strided(mask.lanes(repeats, kSetsMask), strides)); \
  }
#define OW_GOES(from, to) (lowering::is_in<From>(from) && lowering::is_in<To>(to))
#define OW_RELU_CAST(Name, op)                                                   \
  OW_NARROWING(Name, op,                                                         \
               OW_GOES(lowering::kFloat, lowering::kHalf) ||                     \
                   OW_GOES(lowering::kHalf | lowering::kInt16, lowering::kInt8), \
               "float to half, and half or int16_t to int8_t")
OW_RELU_CAST(AddReluCast, OW_OP_ADD_RELU)
OW_RELU_CAST(SubReluCast, OW_OP_SUB_RELU)
OW_NARROWING(MulCast, OW_OP_MUL, OW_GOES(lowering::kHalf, lowering::kInt8 | lowering::kUint8),
             "half to int8_t or uint8_t")
OW_NARROWING(AddDeqRelu, OW_OP_ADD_RELU, OW_GOES(lowering::kInt32, lowering::kHalf),
             "int32_t to half")
#undef OW_NARROWING
#undef OW_GOES
#undef OW_RELU_CAST

// The factor of casts from int32 to half.
inline void SetDeqScale(half scale) { ow_set_dequant_scale(scale); }

}  // namespace AscendC
