// Every operand of a library instruction passes through here, with the part of it that is used.
#pragma once

#include "aicore/core.h"
#include "isa/rows.h"

namespace opwright::aicore {

using isa::Rows;

// Ask for all inputs before any output. Absent operands are let through.
class RowOperands {
 public:
  // The size is that of the main source. It faults on rows without columns, or longer than `pitch`.
  RowOperands(Core& core, const ow_rows& src, uint64_t rows, uint64_t columns);

  // The result may point into global memory, from where a deferred copy would have come.
  Rows read(const char* role, const ow_rows& operand) {
    return read(role, operand, rows_, columns_);
  }
  Rows read(const char* role, const ow_rows& operand, uint64_t rows, uint64_t columns);
  // For an input that is read through the instruction's own span.
  void settle(const char* role, const ow_rows& operand, uint64_t rows, uint64_t columns);

  // The instruction must write all of these elements.
  Rows write(const char* role, const ow_rows& operand, uint64_t rows, uint64_t columns);
  // Up to the pitch, as for statistics and padded rows.
  Rows write_whole(const char* role, const ow_rows& operand, uint64_t rows) {
    return write(role, operand, rows, operand.pitch);
  }

  // Faults if writing dst from its start would destroy elements of src that are still to be read.
  void require_no_overtaking(const ow_rows& dst, const ow_rows& src) const;

 private:
  uint64_t checked_reach(const char* role, const ow_rows& operand, uint64_t rows,
                         uint64_t columns) const;

  Core& core_;
  uint64_t rows_;
  uint64_t columns_;
};

// The floats that an instruction stages at once. It is even, so that int4 strips start on a byte.
inline constexpr uint64_t kStripLength = 1024;

// Calls `visit(first, count)` for each strip of a row.
template <typename Visit>
void for_each_strip(uint64_t columns, Visit visit) {
  for (uint64_t first = 0; first < columns; first += kStripLength)
    visit(first, std::min(kStripLength, columns - first));
}

void load_floats(const Core& core, float* to, const Rows& from, uint64_t row, uint64_t column,
                 uint64_t count);
void store_floats(const Core& core, const Rows& to, uint64_t row, uint64_t column,
                  const float* from, uint64_t count);

// As Rows::fill and Rows::set_statistic, but faster.
void fill_elements(const Rows& rows, uint64_t row, uint64_t column, uint64_t count, uint64_t bits);
void set_statistic(const Core& core, const Rows& rows, uint64_t row, float value);

inline void clear_padding(const Rows& rows, uint64_t row, uint64_t columns) {
  if (columns < rows.pitch()) fill_elements(rows, row, columns, rows.pitch() - columns, 0);
}

}  // namespace opwright::aicore
