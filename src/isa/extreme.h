#pragma once

#include "isa/reduce.h"

namespace opwright::isa {

// Of all the lanes that a reduction reads, which the chip keeps in a register.
inline Extreme extreme_of(const ow_reduction& instruction, const Lanes& lanes) {
  const auto type = static_cast<ow_type>(instruction.type);
  const Strided src(instruction.src, bit_width(type));
  Extreme best;
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    for_each_lane(lanes, repeat, [&](uint32_t lane) {
      best.offer(static_cast<ow_reducer>(instruction.reducer),
                 real_value(type, src.load(repeat, lane)), repeat * lanes.width + lane);
    });
  }
  return best;
}

}  // namespace opwright::isa
