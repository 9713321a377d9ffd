// Moves one repeat between its strided place in UB and a dense buffer, which routines can take.
#pragma once

#include <algorithm>
#include <cstring>

#include "isa/lanes.h"

namespace opwright::aicore {

// Calls `function` with a value of the unsigned type of that size.
template <typename Function>
void with_element_size(uint32_t bytes, Function function) {
  if (bytes == 1) return function(uint8_t{});
  if (bytes == 2) return function(uint16_t{});
  if (bytes == 4) return function(uint32_t{});
  function(uint64_t{});
}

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
    return with_element_size(bits / 8, [&](auto element) {
      for (uint64_t word = 0; word < 2; ++word) {
        for (uint64_t left = lanes.bits[word]; left != 0; left &= left - 1) {
          const uint64_t at = (64 * word + __builtin_ctzll(left)) * sizeof element;
          std::memcpy(operand.block(repeat, at / isa::kBlockBytes) + at % isa::kBlockBytes,
                      dense + at, sizeof element);
        }
      }
    });
  }
  const uint64_t bytes = uint64_t{lanes.end_of(repeat)} * bits / 8;
  uint64_t at = 0;
  for (; at + isa::kBlockBytes <= bytes; at += isa::kBlockBytes) {
    std::memcpy(operand.block(repeat, at / isa::kBlockBytes), dense + at, isa::kBlockBytes);
  }
  if (at < bytes) std::memcpy(operand.block(repeat, at / isa::kBlockBytes), dense + at, bytes - at);
}

}  // namespace opwright::aicore
