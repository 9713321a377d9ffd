// The references of the instructions that convert.
#pragma once

#include "isa/elementwise.h"
#include "opwright/isa/convert.h"

namespace opwright::isa {

// Only int32 to half is scaled.
inline uint64_t cast_element(const ow_vector& instruction, uint64_t bits, float dequant_scale) {
  const auto to = static_cast<ow_type>(instruction.dst_type);
  const auto from = static_cast<ow_type>(instruction.src_type);
  const auto mode = static_cast<ow_rounding>(instruction.mode);
  if (from != OW_INT32 || to != OW_FLOAT16) return convert(to, from, mode, bits);
  const double scaled = static_cast<double>(integer_value(OW_INT32, bits)) * dequant_scale;
  return HalfFormat::encode(exact(scaled), mode);
}

inline void cast(const ow_vector& instruction, const Lanes& lanes, float dequant_scale) {
  const VectorOperands v(instruction);
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    return cast_element(instruction, v.first(repeat, lane), dequant_scale);
  });
}

inline void combine_and_cast(ow_op op, const ow_vector& instruction, const Lanes& lanes,
                             float dequant_scale) {
  const VectorOperands v(instruction);
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    const uint64_t combined =
        apply(op, v.src_type, v.src_type, v.first(repeat, lane), v.second(repeat, lane), 0);
    return cast_element(instruction, combined, dequant_scale);
  });
}

}  // namespace opwright::isa
