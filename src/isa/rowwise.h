// The references of the library's instructions that take one element at a time.
#pragma once

#include "isa/elementwise.h"
#include "isa/rows.h"

namespace opwright::isa {

inline float coefficient_at(const ow_coefficient& coefficient, uint64_t row, uint64_t column) {
  const Rows table(coefficient.table);
  if (!table.exists()) return coefficient.constant;
  return table.get(row / coefficient.rows_sharing, column / coefficient.columns_sharing);
}

inline void rescale(const ow_rescaling& instruction) {
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    for (uint64_t i = 0; i < instruction.columns; ++i) {
      const float x = Rows(instruction.src).get(row, i);
      const float scale = coefficient_at(instruction.scale, row, i);
      const float offset = coefficient_at(instruction.offset, row, i);
      Rows(instruction.dst)
          .set(row, i, instruction.offsets_first != 0 ? (x + offset) * scale : x * scale + offset);
    }
  }
}

inline bool is_kept(const ow_masking& instruction, uint64_t row, uint64_t column) {
  const uint64_t place = (row * instruction.mask_pitch + column) * instruction.mask_bits;
  return (load_bits(instruction.mask->data, place, instruction.mask_bits) != 0) !=
         (instruction.is_reversed != 0);
}

inline void mask_out(const ow_masking& instruction) {
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    for (uint64_t i = 0; i < instruction.columns; ++i) {
      const float kept = Rows(instruction.src).get(row, i) * instruction.factor;
      Rows(instruction.dst).set(row, i, is_kept(instruction, row, i) ? kept : instruction.other);
    }
  }
}

inline void gate(const ow_gating& instruction) {
  for (uint64_t i = 0; i < instruction.count; ++i) {
    const float opening = apply_real(static_cast<ow_op>(instruction.activation),
                                     Rows(instruction.gate).get(0, i), instruction.parameter, 0);
    Rows(instruction.dst).set(0, i, Rows(instruction.value).get(0, i) * opening);
  }
}

// dst must not overlap src.
inline void pad(const ow_padding& instruction) {
  const Rows dst(instruction.dst);
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    dst.fill(row, 0, instruction.filler);
    for (uint64_t i = 0; i < instruction.columns; ++i) {
      dst.set_bits(row, instruction.left + i,
                   Rows(instruction.src).bits(row, instruction.skipped + i));
    }
  }
}

}  // namespace opwright::isa
