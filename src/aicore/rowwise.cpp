// The library's instructions that take one element at a time. They go through strips of floats.
#include "isa/rowwise.h"

#include <algorithm>
#include <cstring>

#include "aicore/library_unit.h"
#include "aicore/row_operands.h"
#include "aicore/staging.h"

namespace opwright::aicore {
namespace {

void prepare(RowOperands& operands, const char* role, const ow_coefficient& coefficient,
             const ow_rescaling& instruction) {
  if (coefficient.table.span == nullptr) return;
  operands.settle(role, coefficient.table, (instruction.rows - 1) / coefficient.rows_sharing + 1,
                  (instruction.columns - 1) / coefficient.columns_sharing + 1);
}

// values = op(values, coefficient), for the strip from column `first`.
void apply(const Core& core, ow_op op, const ow_coefficient& coefficient, uint64_t row,
           uint64_t first, float* values, uint64_t count) {
  const auto& maps = core.simd().map[op][OW_FLOAT32];
  if (coefficient.table.span == nullptr)
    return maps[simd::kScalar](values, values, &coefficient.constant, count);
  const uint64_t sharing = coefficient.columns_sharing;
  if (sharing == 1) {
    float others[kStripLength];
    load_floats(core, others, coefficient.table, row / coefficient.rows_sharing, first, count);
    return maps[simd::kArray](values, values, others, count);
  }
  for (uint64_t done = 0; done < count;) {
    const uint64_t length = std::min(count - done, sharing - (first + done) % sharing);
    const float other = isa::coefficient_at(coefficient, row, first + done);
    maps[simd::kScalar](values + done, values + done, &other, length);
    done += length;
  }
}

void choose(const ow_masking& instruction, uint64_t row, uint64_t first, float* values,
            uint64_t count) {
  const float factor = instruction.factor;
  const float other = instruction.other;
  if (instruction.mask_bits == 1) {
    for (uint64_t i = 0; i < count; ++i)
      values[i] = isa::is_kept(instruction, row, first + i) ? values[i] * factor : other;
    return;
  }
  const bool is_reversed = instruction.is_reversed != 0;
  with_element_size(instruction.mask_bits / 8, [&](auto mark) {
    const Byte* marks =
        instruction.mask->data + (row * instruction.mask_pitch + first) * sizeof mark;
    for (uint64_t i = 0; i < count; ++i) values[i] *= factor;
    for (uint64_t i = 0; i < count; ++i) {
      std::memcpy(&mark, marks + i * sizeof mark, sizeof mark);
      values[i] = (mark != 0) != is_reversed ? values[i] : other;
    }
  });
}

}  // namespace

void rescale(Core& core, const ow_rescaling& instruction) {
  if (instruction.rows == 0 || instruction.columns == 0) return;
  RowOperands operands(core, instruction.src, instruction.rows, instruction.columns);
  const Rows src = operands.read("the source", instruction.src);
  prepare(operands, "the scale", instruction.scale, instruction);
  prepare(operands, "the offset", instruction.offset, instruction);
  operands.require_no_overtaking(instruction.dst, instruction.src);
  const Rows dst =
      operands.write("the destination", instruction.dst, instruction.rows, instruction.columns);
  const bool offsets_first = instruction.offsets_first != 0;
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    for_each_strip(instruction.columns, [&](uint64_t first, uint64_t count) {
      float values[kStripLength];
      load_floats(core, values, src, row, first, count);
      if (offsets_first) apply(core, OW_OP_ADD, instruction.offset, row, first, values, count);
      apply(core, OW_OP_MUL, instruction.scale, row, first, values, count);
      if (!offsets_first) apply(core, OW_OP_ADD, instruction.offset, row, first, values, count);
      store_floats(core, dst, row, first, values, count);
    });
  }
}

void mask_out(Core& core, const ow_masking& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t columns = instruction.columns;
  RowOperands operands(core, instruction.src, rows, columns);
  if (rows == 0) return;
  if (instruction.mask_pitch < columns) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "the mask's rows cover {} elements, but the source's have {}",
         instruction.mask_pitch, columns);
  }
  const Rows src = operands.read("the source", instruction.src);
  const uint64_t marks = (rows - 1) * instruction.mask_pitch + columns;
  operands.settle("the mask", {instruction.mask, 0, OW_UINT8}, 1,
                  (marks * instruction.mask_bits + 7) / 8);
  operands.require_no_overtaking(instruction.dst, instruction.src);
  const Rows dst = operands.write("the destination", instruction.dst, rows, columns);
  for (uint64_t row = 0; row < rows; ++row) {
    for_each_strip(columns, [&](uint64_t first, uint64_t count) {
      float values[kStripLength];
      load_floats(core, values, src, row, first, count);
      choose(instruction, row, first, values, count);
      store_floats(core, dst, row, first, values, count);
    });
  }
}

void gate(Core& core, const ow_gating& instruction) {
  if (instruction.count == 0) return;
  RowOperands operands(core, instruction.value, 1, instruction.count);
  const Rows value = operands.read("the first source", instruction.value);
  const Rows gate = operands.read("the second source", instruction.gate);
  operands.require_no_overtaking(instruction.dst, instruction.value);
  operands.require_no_overtaking(instruction.dst, instruction.gate);
  const Rows dst = operands.write("the destination", instruction.dst, 1, instruction.count);
  const auto& maps = core.simd().map;
  const simd::Map activate = maps[instruction.activation][OW_FLOAT32][simd::kScalar];
  for_each_strip(instruction.count, [&](uint64_t first, uint64_t count) {
    float values[kStripLength];
    float openings[kStripLength];
    load_floats(core, values, value, 0, first, count);
    load_floats(core, openings, gate, 0, first, count);
    activate(openings, openings, &instruction.parameter, count);
    maps[OW_OP_MUL][OW_FLOAT32][simd::kArray](values, values, openings, count);
    store_floats(core, dst, 0, first, values, count);
  });
}

void pad(Core& core, const ow_padding& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t used = uint64_t{instruction.skipped} + instruction.columns;
  RowOperands operands(core, instruction.src, rows, used);
  if (rows == 0) return;
  Rows src = operands.read("the source", instruction.src);
  const Rows dst = operands.write_whole("the destination", instruction.dst, rows);
  const uint64_t src_bytes = src.reach(rows, used);
  if (overlaps(dst.at(0), dst.reach(rows, dst.pitch()), src.at(0), src_bytes))
    src = {instruction.src, static_cast<Byte*>(std::memcpy(core.scratch(), src.at(0), src_bytes))};
  const uint64_t end = uint64_t{instruction.left} + instruction.columns;
  for (uint64_t row = 0; row < rows; ++row) {
    fill_elements(dst, row, 0, instruction.left, instruction.filler);
    std::memcpy(dst.at(row, instruction.left), src.at(row, instruction.skipped),
                src.bytes_of(instruction.columns));
    fill_elements(dst, row, end, dst.pitch() - end, instruction.filler);
  }
}

}  // namespace opwright::aicore
