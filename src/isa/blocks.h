// The references of the instructions that move blocks, and of the scatter.
#pragma once

#include "isa/permute.h"

namespace opwright::isa {

// One repeat. The 16 source blocks are the rows of a matrix, and its columns fill the destination's
// blocks in turn. Of 8-bit types only half of each block takes part.
template <typename Element>
void transpose_repeat(const ow_block_transpose& instruction, uint64_t repeat) {
  constexpr uint64_t kColumns = sizeof(Element) == 4 ? 8 : 16;
  constexpr uint64_t kBytes = kColumns * sizeof(Element);
  const auto place = [&](uint64_t stride, uint32_t is_high) {
    return repeat * stride * kBlockBytes + (is_high != 0 ? kBlockBytes - kBytes : 0);
  };
  Element rows[16][kColumns];
  Element columns[kColumns][16];
  for (uint64_t i = 0; i < 16; ++i) {
    const Byte* from =
        instruction.src[i].data + place(instruction.src_stride, instruction.src_is_high);
    __builtin_memcpy(rows[i], from, kBytes);
  }
  for (uint64_t j = 0; j < kColumns; ++j) {
    for (uint64_t i = 0; i < 16; ++i) columns[j][i] = rows[i][j];
  }
  for (uint64_t i = 0; i < 16; ++i) {
    Byte* to = instruction.dst[i].data + place(instruction.dst_stride, instruction.dst_is_high);
    __builtin_memcpy(to, reinterpret_cast<const Byte*>(columns) + i * kBytes, kBytes);
  }
}

inline void transpose_blocks(const ow_block_transpose& instruction) {
  for (uint64_t repeat = 0; repeat < instruction.repeats; ++repeat) {
    if (instruction.element_bytes == 1) transpose_repeat<uint8_t>(instruction, repeat);
    if (instruction.element_bytes == 2) transpose_repeat<uint16_t>(instruction, repeat);
    if (instruction.element_bytes == 4) transpose_repeat<uint32_t>(instruction, repeat);
  }
}

inline void gather_blocks(const ow_vector& instruction) {
  const VectorOperands v(instruction);
  for (uint64_t repeat = 0; repeat < instruction.lanes.repeats; ++repeat) {
    Byte blocks[8][kBlockBytes];
    for (uint64_t i = 0; i < 8; ++i) {
      const uint64_t offset = load_bits(v.src1.data(), 32 * (8 * repeat + i), 32);
      __builtin_memcpy(blocks[i], v.src0.data() + offset, kBlockBytes);
    }
    for (uint64_t i = 0; i < 8; ++i)
      __builtin_memcpy(v.dst.block(repeat, i), blocks[i], kBlockBytes);
  }
}

// Of lanes with the same offset, the last wins.
inline void scatter(const ow_vector& instruction, const Lanes& lanes) {
  const VectorOperands v(instruction);
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    uint64_t elements[kMaxLanes] = {};
    for_each_lane(lanes, repeat, [&](uint32_t lane) { elements[lane] = v.first(repeat, lane); });
    for_each_lane(lanes, repeat, [&](uint32_t lane) {
      store_bits(v.dst.data(), 8 * gather_offset(instruction, lanes, repeat, lane),
                 v.dst.element_bits(), elements[lane]);
    });
  }
}

}  // namespace opwright::isa
