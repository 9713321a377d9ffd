// Rescaling as TFLite Micro's reference kernels round it.
#pragma once

#include <cstdint>

namespace opwright::firmware {

// It stands for multiplier * 2^(shift - 31).
struct ow_scale {
  int32_t multiplier;
  int32_t shift;
};

inline int32_t ow_clamp(int32_t value, int32_t least, int32_t most) {
  return value < least ? least : value > most ? most : value;
}

// The high half of twice the product, with ties upwards.
inline int32_t ow_high_product(int32_t a, int32_t b) {
  if (a == INT32_MIN && b == INT32_MIN) return INT32_MAX;
  return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31);
}

// Division by 2^bits, with ties away from zero.
inline int32_t ow_round_shift(int32_t value, int32_t bits) {
  const int32_t mask = (int32_t)(((uint32_t)1 << bits) - 1);
  return (value >> bits) + ((value & mask) > (mask >> 1) + (value < 0));
}

inline int32_t ow_rescale(int32_t value, int32_t multiplier, int32_t shift) {
  if (shift >= 0) return ow_high_product((int32_t)((uint32_t)value << shift), multiplier);
  // As ow_round_shift, in fewer steps: the product is never INT32_MIN.
  const int32_t product = ow_high_product(value, multiplier);
  const int32_t halves = (product - (product < 0)) >> (-1 - shift);
  return halves - (halves >> 1);
}

// A 64-bit sum meets only the multiplier's top 16 bits, and is rounded once. The shift is below 8.
inline int32_t ow_rescale_wide(int64_t value, int32_t multiplier, int32_t shift) {
  const int32_t narrow = multiplier < 0x7fff0000 ? (multiplier + (1 << 15)) >> 16 : 0x7fff;
  const uint64_t product = (uint64_t)value * (uint64_t)(int64_t)narrow;
  return (int32_t)((int64_t)(product + ((uint64_t)1 << (14 - shift))) >> (15 - shift));
}

}  // namespace opwright::firmware
