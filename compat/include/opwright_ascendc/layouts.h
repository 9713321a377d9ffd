// Matrices in the chip's layouts. Strides count elements.
#pragma once

#include "opwright/isa/cube.h"
#include "opwright_ascendc/block_shape.h"
#include "opwright_ascendc/tensor.h"

namespace opwright::ascendc {

constexpr uint32_t kFractalRows = 16;

// Templates that give a cube core work call this.
#ifdef OPWRIGHT_REWRITES_KERNELS
template <typename T>
void note_cube_work() {}
#else
template <typename T>
inline const bool kIsNoted = program_has_cube_work() = true;
template <typename T>
void note_cube_work() {
  static_cast<void>(&kIsNoted<T>);
}
#endif

constexpr uint64_t whole_fractal_rows(uint64_t rows) {
  return (rows + kFractalRows - 1) / kFractalRows * kFractalRows;
}

// The elements in 32 bytes.
template <typename T>
constexpr uint32_t kFractalColumns = 256 / kBitsOf<T>;

constexpr ow_axis every(uint64_t stride) { return {stride, 0, 0, 0}; }

constexpr ow_axis in_groups(uint32_t group, uint32_t stride, uint64_t group_stride) {
  return {group_stride, stride, static_cast<uint32_t>(__builtin_ctz(group)), 0};
}

inline ow_matrix nd_matrix(const ow_span& span, ow_type type, uint64_t row_stride) {
  return {&span, every(row_stride), every(1), type};
}

// Strips of `width` columns, each row by row.
inline ow_matrix nz_matrix(const ow_span& span, ow_type type, uint32_t width,
                           uint64_t strip_stride) {
  return {&span, every(width), in_groups(width, 1, strip_stride), type};
}

// Results leave L0C in strips of 16 columns, or of 32 if they are bytes.
template <typename T>
constexpr uint32_t kResultColumns = sizeof(T) == 1 ? 32 : 16;

inline ow_matrix transposed(const ow_matrix& matrix) {
  return {matrix.span, matrix.columns, matrix.rows, matrix.type};
}

inline ow_matrix from(ow_matrix matrix, uint32_t row, uint32_t column) {
  matrix.rows.first += row;
  matrix.columns.first += column;
  return matrix;
}

inline ow_span advanced(ow_span span, int64_t bytes) {
  span.data = advanced(span.data, bytes);
  return span;
}

}  // namespace opwright::ascendc
