// The references of the instructions that go along one axis of a matrix. They compute in float.
#pragma once

#include "isa/elementwise.h"
#include "isa/rows.h"

namespace opwright::isa {

// Of `count` elements, where `element(i)` gives each.
template <typename Element>
float aggregate(uint32_t kind, uint64_t count, Element element) {
  float result = element(0);
  for (uint64_t i = 1; i < count; ++i) {
    const float next = element(i);
    if (kind == OW_AGGREGATE_SUM || kind == OW_AGGREGATE_MEAN) result += next;
    if (kind == OW_AGGREGATE_PRODUCT) result *= next;
    if (kind == OW_AGGREGATE_MAXIMUM) result = maximum(result, next);
    if (kind == OW_AGGREGATE_MINIMUM) result = minimum(result, next);
    if (kind == OW_AGGREGATE_ANY && next != 0) result = 1;
    if (kind == OW_AGGREGATE_ALL && next == 0) result = 0;
  }
  if (kind == OW_AGGREGATE_ANY || kind == OW_AGGREGATE_ALL) return result != 0 ? 1 : 0;
  return kind == OW_AGGREGATE_MEAN ? result / static_cast<float>(count) : result;
}

inline void reduce_axis(const ow_axis_reduction& instruction) {
  const Rows src(instruction.src);
  const bool is_vertical = instruction.is_vertical != 0;
  for (uint64_t line = 0; line < (is_vertical ? instruction.columns : instruction.rows); ++line) {
    const auto element = [&](uint64_t i) {
      return is_vertical ? src.get(i, line) : src.get(line, i);
    };
    const uint64_t count = is_vertical ? instruction.rows : instruction.columns;
    Rows(instruction.dst).set(0, line, aggregate(instruction.aggregate, count, element));
  }
}

inline void accumulate(const ow_running_sum& instruction) {
  const Rows dst(instruction.dst);
  const bool is_vertical = instruction.is_vertical != 0;
  for (uint64_t line = 0; line < (is_vertical ? instruction.columns : instruction.rows); ++line) {
    float sum = -0.0F;
    for (uint64_t i = 0; i < (is_vertical ? instruction.rows : instruction.columns); ++i) {
      const uint64_t row = is_vertical ? i : line;
      const uint64_t column = is_vertical ? line : i;
      sum += Rows(instruction.src).get(row, column);
      dst.set(row, column, sum);
    }
  }
  if (instruction.last_row.span == nullptr) return;
  for (uint64_t i = 0; i < instruction.columns; ++i)
    Rows(instruction.last_row).set_bits(0, i, dst.bits(instruction.rows - 1, i));
}

// Lower is better, and no two columns tie. NaN is above any number.
inline uint64_t ranking_key(float score, uint64_t column, bool prefers_small) {
  score += 0.0F;  // -0 ties with +0
  const auto bits = bit_cast<uint32_t>(score);
  const uint32_t from_largest = __builtin_isnan(score) != 0 ? 0
                                : score < 0                 ? bits
                                                            : ~bits & INT32_MAX;
  return uint64_t{prefers_small ? ~from_largest : from_largest} << 32 | column;
}

inline uint64_t ranked_index(const ow_ranking& instruction, uint64_t row, uint64_t column) {
  const Rows finished(instruction.finished);
  if (finished.exists() && finished.bits(0, row) != 0) return instruction.columns;
  const Rows labels(instruction.labels);
  return labels.exists() ? labels.bits(row, column) : column;
}

// The results must not overlap the inputs.
inline void rank(const ow_ranking& instruction) {
  const Rows src(instruction.src);
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    uint64_t lowest_left = 0;
    for (uint64_t place = 0; place < instruction.k; ++place) {
      uint64_t best = UINT64_MAX;
      for (uint64_t i = 0; i < instruction.columns; ++i) {
        const uint64_t key = ranking_key(src.get(row, i), i, instruction.prefers_small != 0);
        if (key >= lowest_left && key < best) best = key;
      }
      lowest_left = best + 1;
      const uint64_t column = best & UINT32_MAX;
      Rows(instruction.values).set_bits(row, place, src.bits(row, column));
      Rows(instruction.indices).set_bits(row, place, ranked_index(instruction, row, column));
    }
  }
}

}  // namespace opwright::isa
