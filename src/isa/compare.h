// The references of Compare and Select, which share a dense array of one bit for each lane.
#pragma once

#include "isa/lanes.h"

namespace opwright::isa {

template <typename Number>
bool holds(ow_predicate predicate, Number a, Number b) {
  const bool results[OW_PREDICATE_COUNT] = {(a < b), (a > b), a == b, a <= b, a >= b, a != b};
  return results[predicate];
}

inline void compare(const ow_vector& instruction, const Lanes& lanes, Byte* bits) {
  const VectorOperands v(instruction);
  const auto predicate = static_cast<ow_predicate>(instruction.mode);
  const ow_type type = v.src_type;
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    bool results[kMaxLanes] = {};
    for_each_lane(lanes, repeat, [&](uint32_t lane) {
      const uint64_t a = v.first(repeat, lane);
      const uint64_t b = v.second(repeat, lane);
      results[lane] = is_real(type)
                          ? holds(predicate, real_value(type, a), real_value(type, b))
                          : holds(predicate, integer_value(type, a), integer_value(type, b));
    });
    for_each_lane(lanes, repeat, [&](uint32_t lane) {
      store_bits(bits, repeat * lanes.width + lane, 1, results[lane] ? 1 : 0);
    });
  }
}

inline uint64_t selection_bits_per_repeat(const ow_vector& instruction, const Lanes& lanes) {
  return instruction.mode == OW_SELECT_SAME_BITS ? 0 : lanes.width;
}

inline void select(const ow_vector& instruction, const Lanes& lanes, const Byte* bits) {
  const VectorOperands v(instruction);
  const uint64_t step = selection_bits_per_repeat(instruction, lanes);
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    return load_bits(bits, repeat * step + lane, 1) != 0 ? v.first(repeat, lane)
                                                         : v.second(repeat, lane);
  });
}

}  // namespace opwright::isa
