// half and bfloat16 as classes, so that they have one layout under every compiler. Freestanding
// C++11. Two of a kind give that kind; with any other number they act as float.
#pragma once

#include <limits>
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
  operator float() const volatile { return widen(bits, Encoding()); }
  OW_CONSTEXPR Self operator-() const { return from_bits(static_cast<uint16_t>(bits ^ 0x8000U)); }
  OW_CONSTEXPR Self& operator+=(float other) { return assign(*this + other); }
  OW_CONSTEXPR Self& operator-=(float other) { return assign(*this - other); }
  OW_CONSTEXPR Self& operator*=(float other) { return assign(*this * other); }
  OW_CONSTEXPR Self& operator/=(float other) { return assign(*this / other); }
  OW_CONSTEXPR Self& operator++() { return *this += 1; }
  OW_CONSTEXPR Self& operator--() { return *this -= 1; }

  OW_CONSTEXPR Self operator++(int) { return replace(*this + 1); }
  OW_CONSTEXPR Self operator--(int) { return replace(*this - 1); }

  uint16_t bits;

 private:
  OW_CONSTEXPR Self replace(float value) {
    const Self old = from_bits(bits);
    assign(value);
    return old;
  }

  OW_CONSTEXPR Self& assign(float value) { return static_cast<Self&>(*this) = Self(value); }
};

// kOne is the bits of 1.0.
template <typename Number, int kFractionBits, uint16_t kOne>
struct ShortFloatLimits : std::numeric_limits<float> {
  static constexpr int digits = kFractionBits + 1;
  static constexpr int digits10 = kFractionBits * 3 / 10;
  static constexpr int max_digits10 = digits * 3 / 10 + 2;
  static constexpr int max_exponent = (kOne >> kFractionBits) + 1;
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 3 / 10;
  static constexpr int min_exponent10 = (min_exponent - 1) * 3 / 10;

  static OW_CONSTEXPR Number infinity() { return Number::from_bits(kOne | 0x4000); }
  static OW_CONSTEXPR Number quiet_NaN() { return Number::from_bits(0x7FFF); }
  static OW_CONSTEXPR Number signaling_NaN() { return Number::from_bits(kOne | 0x4001); }
  static OW_CONSTEXPR Number max() { return Number::from_bits((kOne | 0x4000) - 1); }
  static OW_CONSTEXPR Number lowest() { return -max(); }
  static OW_CONSTEXPR Number min() { return Number::from_bits(1 << kFractionBits); }
  static OW_CONSTEXPR Number denorm_min() { return Number::from_bits(1); }
  static OW_CONSTEXPR Number epsilon() {
    return Number::from_bits(kOne - (kFractionBits << kFractionBits));
  }
};

}  // namespace isa

struct half : isa::ShortFloat<half, isa::HalfFormat> {
  using ShortFloat::ShortFloat;
};

struct bfloat16 : isa::ShortFloat<bfloat16, isa::BFloat16Format> {
  using ShortFloat::ShortFloat;
};

#define OW_SHORT_FLOAT_OPERATOR(symbol)                                                  \
  template <typename Number>                                                             \
  OW_CONSTEXPR typename Number::ShortFloatType operator symbol(Number lhs, Number rhs) { \
    return static_cast<float>(lhs) symbol static_cast<float>(rhs);                       \
  }
OW_SHORT_FLOAT_OPERATOR(+)
OW_SHORT_FLOAT_OPERATOR(-)
OW_SHORT_FLOAT_OPERATOR(*)
OW_SHORT_FLOAT_OPERATOR(/)
#undef OW_SHORT_FLOAT_OPERATOR

// Found by argument, ahead of the C library's abs, which would make an integer of it.
OW_CONSTEXPR half abs(half value) { return half::from_bits(value.bits & 0x7FFF); }
OW_CONSTEXPR bfloat16 abs(bfloat16 value) { return bfloat16::from_bits(value.bits & 0x7FFF); }

}  // namespace opwright

template <>
struct std::numeric_limits<opwright::half>
    : opwright::isa::ShortFloatLimits<opwright::half, 10, 0x3C00> {};
template <>
struct std::numeric_limits<opwright::bfloat16>
    : opwright::isa::ShortFloatLimits<opwright::bfloat16, 7, 0x3F80> {};
