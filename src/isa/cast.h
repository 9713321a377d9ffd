// The reference of Cast.
#pragma once

#include "isa/lanes.h"
#include "opwright/isa/convert.h"

namespace opwright::isa {

// Only int32 to half is scaled.
inline void cast(const ow_vector& instruction, const Lanes& lanes, float dequant_scale) {
  const VectorOperands v(instruction);
  const auto mode = static_cast<ow_rounding>(instruction.mode);
  const bool is_scaled = v.src_type == OW_INT32 && v.dst_type == OW_FLOAT16;
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    const uint64_t bits = v.first(repeat, lane);
    if (!is_scaled) return convert(v.dst_type, v.src_type, mode, bits);
    const double scaled = static_cast<double>(integer_value(OW_INT32, bits)) * dequant_scale;
    return HalfFormat::encode(exact(scaled), mode);
  });
}

}  // namespace opwright::isa
