// The parts of a matrix product: packing, and the register tile. gemm.h puts them together.
//
// Every type is packed as float. That is exact for integers of up to 8 bits too, whose sums stay
// below 2^24 within kGemmDepth terms.
#pragma once

#include <cstddef>

#include "isa/matrix.h"

namespace opwright::simd {

// The most terms that one tile sums.
inline constexpr size_t kGemmDepth = 256;
// The floats between packed rows of A. The surplus keeps them in different cache sets.
inline constexpr size_t kGemmRowPitch = kGemmDepth + 16;
inline constexpr size_t kGemmTileRows = 6;
inline constexpr size_t kGemmMaxTileColumns = 64;
// A row of sums may be cut into groups of so many, as it is in L0C.
inline constexpr size_t kGemmGroup = 16;

// sums = start + a * b, over GemmKernels::tile_columns columns. Steps count sums.
struct GemmTile {
  const float* a;  // packed rows
  const float* b;  // one packed panel
  size_t depth;
  void* sums;
  size_t row_step;
  size_t group_step;
  const void* start;  // null for zero
  size_t start_row_step;
  size_t start_group_step;
};

struct GemmKernels {
  // `packed` is aligned to 64 bytes, and `depth` is at most kGemmDepth.
  using PackA = void (*)(float* packed, const isa::Matrix& a, size_t rows, size_t depth);
  // Into panels of tile_columns columns, panel_pitch(depth) apart. The last is padded with zeros.
  using PackB = void (*)(float* packed, const isa::Matrix& b, size_t depth, size_t columns);
  using Multiply = void (*)(const GemmTile& tile);

  size_t panel_pitch(size_t depth) const { return (depth + 1) * tile_columns; }

  size_t tile_columns;
  // Whether a product and its sum are rounded once, as the reference does. It matters only to float
  // and to the extremes of bfloat16: all other products are exact.
  bool fuses;
  // Null for a type that cannot be multiplied.
  PackA pack_a[OW_TYPE_COUNT];
  PackB pack_b[OW_TYPE_COUNT];
  // By the number of rows, less one.
  Multiply multiply_reals[kGemmTileRows];
  Multiply multiply_integers[kGemmTileRows];
  // 16 by 16 elements of 16 bits, between blocks that do not overlap. May be null.
  void (*transpose_fractal)(isa::Byte* dst, const isa::Byte* src);
};

}  // namespace opwright::simd
