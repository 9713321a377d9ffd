// Moves one repeat between its strided place in UB and a dense buffer, which routines can take.
#pragma once

#include <algorithm>
#include <cstring>

#include "isa/lanes.h"

namespace opwright::aicore {

inline bool is_contiguous(const isa::Strided& operand, uint32_t end) {
  return operand.block_stride() == 1 || operand.blocks_in(end) == 1;
}

inline void collect(const isa::Strided& operand, uint64_t repeat, uint32_t end, isa::Byte* dense) {
  for (uint64_t block = 0; block < operand.blocks_in(end); ++block) {
    std::memcpy(dense + block * isa::kBlockBytes, operand.block(repeat, block), isa::kBlockBytes);
  }
}

// Returns the repeat itself where it is dense already.
inline const isa::Byte* view(const isa::Strided& operand, uint64_t repeat, uint32_t end,
                             isa::Byte* dense) {
  if (is_contiguous(operand, end)) return operand.block(repeat, 0);
  collect(operand, repeat, end, dense);
  return dense;
}

// Writes the active lanes only.
inline void scatter(const isa::Strided& operand, const isa::Lanes& lanes, uint64_t repeat,
                    const isa::Byte* dense) {
  const uint32_t bits = operand.element_bits();
  if (!lanes.is_solid) {
    isa::for_each_lane(lanes, repeat, [&](uint64_t lane) {
      operand.store(repeat, lane, isa::load_bits(dense, lane * bits, bits));
    });
    return;
  }
  const uint64_t bytes = uint64_t{lanes.end_of(repeat)} * bits / 8;
  uint64_t at = 0;
  for (; at + isa::kBlockBytes <= bytes; at += isa::kBlockBytes) {
    std::memcpy(operand.block(repeat, at / isa::kBlockBytes), dense + at, isa::kBlockBytes);
  }
  if (at < bytes) std::memcpy(operand.block(repeat, at / isa::kBlockBytes), dense + at, bytes - at);
}

}  // namespace opwright::aicore
