#include "aicore/row_operands.h"

#include <cstring>

#include "aicore/staging.h"
#include "aicore/vector_unit.h"

namespace opwright::aicore {

RowOperands::RowOperands(Core& core, const ow_rows& src, uint64_t rows, uint64_t columns)
    : core_(core), rows_(rows), columns_(columns) {
  if (rows > 0 && columns == 0)
    fail(OW_HAZARD_INVALID_ARGUMENT, "it has {} rows, but no columns", rows);
  if (columns > src.pitch) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "the source's rows hold {} elements, but {} of each are to be used", src.pitch, columns);
  }
  core.registers().mask = {};
  account_for_vector(core, checked_reach("the source", src, rows, columns));
}

uint64_t RowOperands::checked_reach(const char* role, const ow_rows& operand, uint64_t rows,
                                    uint64_t columns) const {
  const uint64_t bytes = operand.span != nullptr ? Rows(operand).reach(rows, columns) : 0;
  if (bytes > 0) core_.memory().check(role, *operand.span, bytes, isa::kBlockBytes);
  return bytes;
}

Rows RowOperands::read(const char* role, const ow_rows& operand, uint64_t rows, uint64_t columns) {
  const uint64_t bytes = checked_reach(role, operand, rows, columns);
  if (bytes == 0) return operand;
  return {operand, core_.deferred().source_of(operand.span->data, bytes)};
}

void RowOperands::settle(const char* role, const ow_rows& operand, uint64_t rows,
                         uint64_t columns) {
  const uint64_t bytes = checked_reach(role, operand, rows, columns);
  if (bytes > 0) core_.deferred().settle_local(operand.span->data, bytes);
}

Rows RowOperands::write(const char* role, const ow_rows& operand, uint64_t rows, uint64_t columns) {
  const uint64_t bytes = checked_reach(role, operand, rows, columns);
  if (bytes == 0) return operand;
  if (8 * bytes == rows * columns * isa::bit_width(static_cast<ow_type>(operand.type))) {
    core_.deferred().discard(operand.span->data, bytes);
  } else {
    core_.deferred().settle_local(operand.span->data, bytes);
  }
  return operand;
}

void RowOperands::require_no_overtaking(const ow_rows& dst, const ow_rows& src) const {
  const Rows to(dst);
  const Rows from(src);
  if (!to.exists() ||
      !overlaps(to.at(0), to.reach(rows_, columns_), from.at(0), from.reach(rows_, columns_))) {
    return;
  }
  const bool has_shorter_rows =
      rows_ == 1 || to.bytes_of(to.pitch()) <= from.bytes_of(from.pitch());
  if (to.at(0) <= from.at(0) && to.bytes_of(2) <= from.bytes_of(2) && has_shorter_rows) return;
  fail(OW_HAZARD_INVALID_ARGUMENT,
       "the destination at UB address {} would overwrite the source at {} before it is read",
       core_.memory().offset_of(to.at(0), OW_UB), core_.memory().offset_of(from.at(0), OW_UB));
}

void load_floats(const Core& core, float* to, const Rows& from, uint64_t row, uint64_t column,
                 uint64_t count) {
  const simd::Map widen = core.simd().convert[OW_FLOAT32][from.type()][OW_ROUND_NONE];
  if (widen != nullptr) return widen(to, from.at(row, column), nullptr, count);
  for (uint64_t i = 0; i < count; ++i) to[i] = from.get(row, column + i);
}

void store_floats(const Core& core, const Rows& to, uint64_t row, uint64_t column,
                  const float* from, uint64_t count) {
  const simd::Map narrow = core.simd().convert[to.type()][OW_FLOAT32][OW_ROUND_NONE];
  if (narrow != nullptr) return narrow(to.at(row, column), from, nullptr, count);
  for (uint64_t i = 0; i < count; ++i) to.set(row, column + i, from[i]);
}

void fill_elements(const Rows& rows, uint64_t row, uint64_t column, uint64_t count, uint64_t bits) {
  Byte* first = rows.at(row, column);
  with_element_size(rows.bytes_of(1), [&](auto element) {
    element = static_cast<decltype(element)>(bits);
    for (uint64_t i = 0; i < count; ++i)
      std::memcpy(first + i * sizeof element, &element, sizeof element);
  });
}

void set_statistic(const Core& core, const Rows& rows, uint64_t row, float value) {
  if (!rows.exists()) return;
  uint32_t bits = isa::bit_cast<uint32_t>(value);
  if (rows.type() != OW_FLOAT32)
    core.simd().convert[rows.type()][OW_FLOAT32][OW_ROUND_NONE](&bits, &value, nullptr, 1);
  fill_elements(rows, row, 0, rows.pitch(), bits);
}

}  // namespace opwright::aicore
