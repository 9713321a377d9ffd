// Moves 32-bit words, which need no alignment. Steps count words.
#pragma once

#include <cstddef>

namespace opwright::simd {

// dst[column][row] = src[row][column].
void transpose_words(void* dst, size_t dst_step, const void* src, size_t src_step, size_t rows,
                     size_t columns);

// Into the panels of layers.h, `depth` rows each. The last is filled with zeros.
void pack_panels(float* panels, const void* src, size_t depth, size_t depth_step, size_t columns,
                 size_t column_step);

}  // namespace opwright::simd
