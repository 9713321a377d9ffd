// Converts one element between any two types. Freestanding C++17.
#pragma once

#include "opwright/isa/elements.h"

namespace opwright::isa {

inline uint64_t convert(ow_type dst_type, ow_type src_type, ow_rounding mode, uint64_t bits) {
  Exact value = is_real(src_type) ? exact(real_value(src_type, bits))
                                  : exact_integer(integer_value(src_type, bits));
  // Between equal types, the mode asks for a whole number.
  if (dst_type == src_type && mode != OW_ROUND_NONE && value.exponent < 0) {
    value.magnitude = shift_and_round(value.magnitude, -value.exponent, value.is_negative, mode);
    value.exponent = 0;
  }
  if (dst_type == OW_FLOAT16) return HalfFormat::encode(value, mode);
  if (dst_type == OW_BFLOAT16) return BFloat16Format::encode(value, mode);
  if (dst_type == OW_FLOAT32) return FloatFormat::encode(value, mode);
  const bool has_sign = !is_unsigned(dst_type);
  const auto highest = static_cast<int64_t>(low_bits(bit_width(dst_type) - (has_sign ? 1 : 0)));
  return static_cast<uint64_t>(round_to_integer(value, mode, has_sign ? -highest - 1 : 0, highest));
}

}  // namespace opwright::isa
