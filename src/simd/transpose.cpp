#include "simd/transpose.h"

#include <algorithm>
#include <cstring>

#include "simd/layers.h"

namespace opwright::simd {
namespace {

constexpr size_t kWord = 4;

// Every CPU has vectors of this width, and wider ones gain little on moves.
using Quad = uint32_t __attribute__((vector_size(4 * kWord)));

void transpose_quads(char* dst, size_t dst_step, const char* src, size_t src_step) {
  const auto load = [&](size_t row) {
    Quad quad;
    std::memcpy(&quad, src + row * src_step * kWord, sizeof quad);
    return quad;
  };
  const auto store = [&](size_t row, Quad quad) {
    std::memcpy(dst + row * dst_step * kWord, &quad, sizeof quad);
  };
  const Quad rows[] = {load(0), load(1), load(2), load(3)};
  const Quad top_left = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const Quad top_right = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const Quad low_left = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Quad low_right = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  store(0, __builtin_shufflevector(top_left, low_left, 0, 1, 4, 5));
  store(1, __builtin_shufflevector(top_left, low_left, 2, 3, 6, 7));
  store(2, __builtin_shufflevector(top_right, low_right, 0, 1, 4, 5));
  store(3, __builtin_shufflevector(top_right, low_right, 2, 3, 6, 7));
}

}  // namespace

void transpose_words(void* dst, size_t dst_step, const void* src, size_t src_step, size_t rows,
                     size_t columns) {
  const auto to = [=](size_t row, size_t column) {
    return static_cast<char*>(dst) + (column * dst_step + row) * kWord;
  };
  const auto from = [=](size_t row, size_t column) {
    return static_cast<const char*>(src) + (row * src_step + column) * kWord;
  };
  const size_t whole_rows = rows / 4 * 4;
  const size_t whole_columns = columns / 4 * 4;
  // A band of rows fills whole cache lines of the destination.
  for (size_t band = 0; band < whole_rows; band += kPanel) {
    for (size_t column = 0; column < whole_columns; column += 4) {
      for (size_t row = band; row < std::min(band + kPanel, whole_rows); row += 4)
        transpose_quads(to(row, column), dst_step, from(row, column), src_step);
    }
  }
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = row < whole_rows ? whole_columns : 0; column < columns; ++column)
      std::memcpy(to(row, column), from(row, column), kWord);
  }
}

void pack_panels(float* panels, const void* src, size_t depth, size_t depth_step, size_t columns,
                 size_t column_step) {
  const auto from = [=](size_t row, size_t column) {
    return static_cast<const char*>(src) + (row * depth_step + column * column_step) * kWord;
  };
  const size_t whole = columns / kPanel * kPanel;
  if (whole < columns) std::fill_n(panels + whole * depth, depth * kPanel, 0.0F);
  if (column_step != 1 && depth_step == 1) {
    for (size_t first = 0; first < columns; first += kPanel)
      transpose_words(panels + first * depth, kPanel, from(0, first), column_step,
                      std::min(kPanel, columns - first), depth);
    return;
  }
  const size_t in_runs = column_step == 1 ? whole : 0;
  for (size_t row = 0; row < depth; ++row) {
    for (size_t first = 0; first < in_runs; first += kPanel)
      std::memcpy(panels + first * depth + row * kPanel, from(row, first), kPanel * kWord);
    for (size_t column = in_runs; column < columns; ++column)
      std::memcpy(panels + (column / kPanel * depth + row) * kPanel + column % kPanel,
                  from(row, column), kWord);
  }
}

}  // namespace opwright::simd
