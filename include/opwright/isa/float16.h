// half and bfloat16 as classes, so that they have one layout under every compiler. Freestanding
// C++11. Two of a kind give that kind; with any other number they act as float.
#pragma once

#include <type_traits>

#include "opwright/isa/rounding.h"

namespace opwright {
namespace isa {

OW_CONSTEXPR float widen(uint16_t bits, HalfFormat /*format*/) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t size = bits & 0x7FFFU;
  if (size >= 0x7C00U) return bit_cast<float>(sign | 0x7F800000U | size << 13);
  if (size >= 0x0400U) return bit_cast<float>(sign | ((size << 13) + (112U << 23)));
  const float subnormal = static_cast<float>(size) / 16777216.0F;
  return sign != 0 ? -subnormal : subnormal;
}

OW_CONSTEXPR float widen(uint16_t bits, BFloat16Format /*format*/) {
  return bit_cast<float>(static_cast<uint32_t>(bits) << 16);
}

OW_CONSTEXPR Exact exact(float value) { return FloatFormat::decode(bit_cast<uint32_t>(value)); }
OW_CONSTEXPR Exact exact(double value) { return DoubleFormat::decode(bit_cast<uint64_t>(value)); }
template <typename Number>
OW_CONSTEXPR Exact exact(Number value) {
  return exact(static_cast<double>(value));
}

template <typename Self, typename Encoding>
struct ShortFloat {
  using ShortFloatType = Self;

  ShortFloat() = default;

  template <typename Number,
            typename = typename std::enable_if<std::is_convertible<Number, double>::value>::type>
  OW_CONSTEXPR ShortFloat(Number value)
      : bits(static_cast<uint16_t>(Encoding::encode(exact(value), OW_ROUND_NEAREST_EVEN))) {}

  static OW_CONSTEXPR Self from_bits(uint16_t bits) { return bit_cast<Self>(bits); }

  OW_CONSTEXPR operator float() const { return widen(bits, Encoding()); }
  OW_CONSTEXPR Self operator-() const { return from_bits(static_cast<uint16_t>(bits ^ 0x8000U)); }
  OW_CONSTEXPR Self& operator+=(float other) { return assign(*this + other); }
  OW_CONSTEXPR Self& operator-=(float other) { return assign(*this - other); }
  OW_CONSTEXPR Self& operator*=(float other) { return assign(*this * other); }
  OW_CONSTEXPR Self& operator/=(float other) { return assign(*this / other); }
  OW_CONSTEXPR Self& operator++() { return *this += 1; }
  OW_CONSTEXPR Self& operator--() { return *this -= 1; }

  uint16_t bits;

 private:
  OW_CONSTEXPR Self& assign(float value) { return static_cast<Self&>(*this) = Self(value); }
};

}  // namespace isa

struct half : isa::ShortFloat<half, isa::HalfFormat> {
  using ShortFloat::ShortFloat;
};

struct bfloat16 : isa::ShortFloat<bfloat16, isa::BFloat16Format> {
  using ShortFloat::ShortFloat;
};

#define OW_SHORT_FLOAT_OPERATOR(symbol)                                   \
  template <typename T>                                                   \
  OW_CONSTEXPR typename T::ShortFloatType operator symbol(T lhs, T rhs) { \
    return static_cast<float>(lhs) symbol static_cast<float>(rhs);        \
  }
OW_SHORT_FLOAT_OPERATOR(+)
OW_SHORT_FLOAT_OPERATOR(-)
OW_SHORT_FLOAT_OPERATOR(*)
OW_SHORT_FLOAT_OPERATOR(/)
#undef OW_SHORT_FLOAT_OPERATOR

}  // namespace opwright
