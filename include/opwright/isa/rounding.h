// Exact rounding between binary number formats, in integer arithmetic. Freestanding C++11.
#pragma once

#include "opwright/isa/shapes.h"

#if defined(__has_builtin) && __cplusplus >= 201402L
#if __has_builtin(__builtin_bit_cast)
#define OW_CONSTEXPR constexpr
#define OW_HAS_BIT_CAST
#endif
#endif
#ifndef OW_CONSTEXPR
#define OW_CONSTEXPR inline
#endif

namespace opwright {
namespace isa {

template <typename To, typename From>
OW_CONSTEXPR To bit_cast(const From& from) {
#ifdef OW_HAS_BIT_CAST
  return __builtin_bit_cast(To, from);
#else
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
#endif
}

// Any value of any supported type: +-magnitude * 2^exponent, unless it is infinite or NaN.
struct Exact {
  uint64_t magnitude;
  int exponent;
  bool is_negative;
  bool is_infinite;
  bool is_nan;
};

OW_CONSTEXPR Exact exact_integer(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return Exact{value < 0 ? 0 - bits : bits, 0, value < 0, false, false};
}

// magnitude / 2^shift as an integer, for a positive shift.
OW_CONSTEXPR uint64_t shift_and_round(uint64_t magnitude, int shift, bool is_negative,
                                      ow_rounding mode) {
  const uint64_t half_way = uint64_t{1} << 63;
  const uint64_t kept = shift < 64 ? magnitude >> shift : 0;
  const uint64_t lost = shift <= 64 ? magnitude << (64 - shift) : (magnitude != 0 ? 1 : 0);
  if (lost == 0) return kept;
  switch (mode) {
    case OW_ROUND_DOWN:
      return kept + (is_negative ? 1 : 0);
    case OW_ROUND_UP:
      return kept + (is_negative ? 0 : 1);
    case OW_ROUND_NEAREST_AWAY:
      return kept + (lost >= half_way ? 1 : 0);
    case OW_ROUND_TO_ZERO:
      return kept;
    case OW_ROUND_TO_ODD:
      return kept | 1;
    default:
      return kept + (lost == half_way ? kept & 1 : lost >> 63);
  }
}

// An IEEE 754 binary format.
template <int kExponentBits, int kFractionBits>
struct Format {
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr uint64_t kOne = uint64_t{1} << kFractionBits;
  static constexpr uint64_t kSign = kOne << kExponentBits;
  static constexpr uint64_t kInfinity = kSign - kOne;

  static OW_CONSTEXPR Exact decode(uint64_t bits) {
    const uint64_t size = bits & (kSign - 1);
    const int field = static_cast<int>(size >> kFractionBits);
    return Exact{(size & (kOne - 1)) | (field != 0 ? kOne : 0),
                 (field != 0 ? field : 1) - kBias - kFractionBits, (bits & kSign) != 0,
                 size == kInfinity, size > kInfinity};
  }

  static OW_CONSTEXPR uint64_t encode(const Exact& value, ow_rounding mode) {
    const uint64_t sign = value.is_negative ? kSign : 0;
    if (value.is_nan) return sign | kInfinity | (kOne >> 1);
    if (value.is_infinite) return sign | kInfinity;
    if (value.magnitude == 0) return sign;
    const int top = 63 - __builtin_clzll(value.magnitude) + value.exponent;
    const int exponent = top > 1 - kBias ? top : 1 - kBias;
    const int shift = exponent - kFractionBits - value.exponent;
    const uint64_t significand =
        shift > 0 ? shift_and_round(value.magnitude, shift, value.is_negative, mode)
                  : value.magnitude << (-shift & 63);
    // The leading one, or a carry out of the rounding, raises the exponent field by itself.
    const uint64_t size = static_cast<uint64_t>(exponent + kBias - 1) * kOne + significand;
    if (size < kInfinity) return sign | size;
    const bool stays_finite = mode == OW_ROUND_TO_ZERO || mode == OW_ROUND_TO_ODD ||
                              mode == (value.is_negative ? OW_ROUND_UP : OW_ROUND_DOWN);
    return sign | (stays_finite ? kInfinity - 1 : kInfinity + 0);
  }
};

using HalfFormat = Format<5, 10>;
using BFloat16Format = Format<8, 7>;
using FloatFormat = Format<8, 23>;
using DoubleFormat = Format<11, 52>;

// Saturates, and gives zero for NaN.
OW_CONSTEXPR int64_t round_to_integer(const Exact& value, ow_rounding mode, int64_t lowest,
                                      int64_t highest) {
  if (value.is_nan || value.magnitude == 0) return 0;
  const int64_t bound = value.is_negative ? lowest : highest;
  if (value.is_infinite || value.exponent > __builtin_clzll(value.magnitude)) return bound;
  const uint64_t size = value.exponent >= 0 ? value.magnitude << value.exponent
                                            : shift_and_round(value.magnitude, -value.exponent,
                                                              value.is_negative, mode);
  if (size >= exact_integer(bound).magnitude) return bound;
  return value.is_negative ? -static_cast<int64_t>(size) : static_cast<int64_t>(size);
}

}  // namespace isa
}  // namespace opwright
