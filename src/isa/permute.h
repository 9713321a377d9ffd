// The references of the instructions that move elements inside UB.
#pragma once

#include "isa/lanes.h"

namespace opwright::isa {

inline uint64_t gather_offset(const ow_vector& instruction, const Lanes& lanes, uint64_t repeat,
                              uint32_t lane) {
  const Byte* offsets = instruction.src1.span->data;
  const uint64_t offset = load_bits(offsets, 32 * (repeat * lanes.width + lane), 32);
  return (instruction.scalar + offset) & low_bits(32);
}

inline void gather(const ow_vector& instruction, const Lanes& lanes) {
  const VectorOperands v(instruction);
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    return load_bits(v.src0.data(), 8 * gather_offset(instruction, lanes, repeat, lane),
                     v.dst.element_bits());
  });
}

// Calls visit(repeat, element) for each element that a compression keeps.
template <typename Visit>
void for_each_kept(const ow_compression& instruction, Visit visit) {
  const Strided pattern(instruction.pattern, 1);
  for (uint32_t repeat = 0; repeat < instruction.repeats; ++repeat) {
    for (uint32_t element = 0; element < instruction.elements; ++element) {
      const uint64_t is_kept = pattern.exists() ? pattern.load(repeat, element)
                                                : (instruction.fixed_pattern >> element % 32) & 1;
      if (is_kept != 0) visit(repeat, element);
    }
  }
}

inline uint64_t compress(const ow_compression& instruction) {
  const uint32_t bits = 8 * instruction.element_bytes;
  const Strided src(instruction.src, bits);
  uint64_t kept = 0;
  for_each_kept(instruction, [&](uint32_t repeat, uint32_t element) {
    store_bits(instruction.dst->data, bits * kept++, bits, src.load(repeat, element));
  });
  return kept;
}

inline uint64_t rearrangement_reach(const ow_rearrangement& instruction, const uint32_t (&steps)[3],
                                    uint32_t offset) {
  uint64_t reach = uint64_t{offset} + instruction.element_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    if (instruction.extents[axis] == 0) return 0;
    reach += uint64_t{instruction.extents[axis] - 1} * steps[axis];
  }
  return reach;
}

// Calls move_row(dst, src) for each innermost row. `src` stands in for the source span, so that a
// caller can pass a copy where the two overlap.
template <typename MoveRow>
void for_each_row(const ow_rearrangement& instruction, const Byte* src, MoveRow move_row) {
  const ow_rearrangement& r = instruction;
  for (uint64_t plane = 0; plane < r.extents[0]; ++plane) {
    for (uint64_t row = 0; row < r.extents[1]; ++row) {
      move_row(r.dst->data + r.dst_offset + plane * r.dst_steps[0] + row * r.dst_steps[1],
               src + r.src_offset + plane * r.src_steps[0] + row * r.src_steps[1]);
    }
  }
}

inline void rearrange(const ow_rearrangement& instruction, const Byte* src) {
  const uint32_t bits = 8 * instruction.element_bytes;
  for_each_row(instruction, src, [&](Byte* to, const Byte* from) {
    for (uint64_t i = 0; i < instruction.extents[2]; ++i) {
      store_bits(to, 8 * i * instruction.dst_steps[2], bits,
                 load_bits(from, 8 * i * instruction.src_steps[2], bits));
    }
  });
}

}  // namespace opwright::isa
