// Functions of single numbers.
#pragma once

#include "opwright/isa/convert.h"
#include "opwright_ascendc/cast.h"

namespace AscendC {

constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) {
  return divisor == 0 ? 0 : value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }

constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}

template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value) {
  static_assert(lowering::is_in<To>(lowering::cast_targets(lowering::kTypeOf<From>)),
                "ScalarCast: this chip has no such conversion.");
  const uint64_t bits =
      opwright::isa::convert(lowering::kTypeOf<To>, lowering::kTypeOf<From>,
                             static_cast<ow_rounding>(kMode), lowering::bits_of(value));
  To result;
  __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof result);
  return result;
}

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
};

inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

template <int kBit>
int64_t ScalarGetCountOfValue(uint64_t value) {
  return __builtin_popcountll(kBit != 0 ? value : ~value);
}

inline int64_t ScalarCountLeadingZero(uint64_t value) {
  return value == 0 ? 64 : __builtin_clzll(value);
}

// The place of the lowest such bit, or -1.
template <int kBit>
int64_t ScalarGetSFFValue(uint64_t value) {
  return __builtin_ffsll(static_cast<long long>(kBit != 0 ? value : ~value)) - 1;
}

}  // namespace AscendC

// The compiler's built-in functions. The empty pack lets any other function of the same name win.
#define OW_BUILT_IN(condition) \
  typename... None, typename = std::enable_if_t < sizeof...(None) == 0 && (condition) >

template <typename First, typename Second, OW_BUILT_IN(sizeof(+First() * +Second()) != 0)>
constexpr std::common_type_t<First, Second> min(First a, Second b, None... /*none*/) {
  using Common = std::common_type_t<First, Second>;
  return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}

template <typename First, typename Second, OW_BUILT_IN(sizeof(+First() * +Second()) != 0)>
constexpr std::common_type_t<First, Second> max(First a, Second b, None... /*none*/) {
  using Common = std::common_type_t<First, Second>;
  return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}

template <typename T, OW_BUILT_IN(std::is_signed_v<T>)>
constexpr T abs(T value, None... /*none*/) {
  return value <= 0 ? 0 - value : value;
}

template <typename T, OW_BUILT_IN((std::is_same_v<T, float>))>
T sqrt(T value, None... /*none*/) {
  return __builtin_sqrtf(value);
}

#undef OW_BUILT_IN

namespace AscendC::Std {
using ::abs;
using ::max;
using ::min;
using ::sqrt;
using opwright::abs;
}  // namespace AscendC::Std
