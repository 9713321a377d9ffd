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

// The factor of casts from int32 to half.
inline void SetDeqScale(half scale) { ow_set_dequant_scale(scale); }

}  // namespace AscendC
