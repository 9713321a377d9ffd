// Reads and writes one element of a type that is known only at run time.
#pragma once

#include "opwright/isa/float16.h"
#include "opwright/isa/shapes.h"

namespace opwright::isa {

using Byte = unsigned char;

inline constexpr uint8_t kBitWidths[OW_TYPE_COUNT] = {4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32};

constexpr uint32_t bit_width(ow_type type) { return kBitWidths[type]; }

constexpr const char* type_name(ow_type type) {
  constexpr const char* kNames[OW_TYPE_COUNT] = {"int4",   "int8",  "uint8",    "int16",
                                                 "uint16", "int32", "uint32",   "int64",
                                                 "uint64", "half",  "bfloat16", "float"};
  return kNames[type];
}

constexpr bool is_real(ow_type type) {
  return type == OW_FLOAT16 || type == OW_BFLOAT16 || type == OW_FLOAT32;
}

constexpr bool is_unsigned(ow_type type) {
  return type == OW_UINT8 || type == OW_UINT16 || type == OW_UINT32 || type == OW_UINT64;
}

constexpr uint64_t low_bits(uint64_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Offsets count bits, for the sake of int4 and of masks. Memory is little-endian.
inline uint64_t load_bits(const Byte* base, uint64_t bit_offset, uint32_t width) {
  const Byte* at = base + bit_offset / 8;
  if (width < 8) return (*at >> bit_offset % 8) & low_bits(width);
  uint64_t bits = 0;
  for (uint32_t i = 0; i < width / 8; ++i) bits |= uint64_t{at[i]} << 8 * i;
  return bits;
}

inline void store_bits(Byte* base, uint64_t bit_offset, uint32_t width, uint64_t bits) {
  Byte* at = base + bit_offset / 8;
  if (width < 8) {
    const uint64_t field = low_bits(width) << bit_offset % 8;
    *at = static_cast<Byte>((*at & ~field) | ((bits << bit_offset % 8) & field));
  }
  for (uint32_t i = 0; i < width / 8; ++i) at[i] = static_cast<Byte>(bits >> 8 * i);
}

constexpr int64_t integer_value(ow_type type, uint64_t bits) {
  const uint32_t unused = 64 - bit_width(type);
  return is_unsigned(type) ? static_cast<int64_t>(bits << unused >> unused)
                           : static_cast<int64_t>(bits << unused) >> unused;
}

inline float real_value(ow_type type, uint64_t bits) {
  if (type == OW_FLOAT16) return half::from_bits(static_cast<uint16_t>(bits));
  if (type == OW_BFLOAT16) return bfloat16::from_bits(static_cast<uint16_t>(bits));
  return bit_cast<float>(static_cast<uint32_t>(bits));
}

inline uint64_t real_bits(ow_type type, float value) {
  if (type == OW_FLOAT16) return half(value).bits;
  if (type == OW_BFLOAT16) return bfloat16(value).bits;
  return bit_cast<uint32_t>(value);
}

}  // namespace opwright::isa
