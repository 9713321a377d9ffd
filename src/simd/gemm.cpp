#include "simd/gemm.h"

#include <algorithm>
#include <cstring>

namespace opwright::simd {
namespace {

constexpr size_t kSumBytes = 4;

// A tile of one or two rows would wait for its own sums, so the last two share what is left.
size_t next_tile_rows(size_t left) {
  if (left <= kGemmTileRows) return left;
  return left < kGemmTileRows + 3 ? (left + 1) / 2 : kGemmTileRows;
}

void copy_sums(void* dst, size_t dst_group_step, const void* src, size_t src_group_step,
               size_t columns) {
  for (size_t group = 0; group * kGemmGroup < columns; ++group) {
    std::memcpy(static_cast<isa::Byte*>(dst) + group * dst_group_step * kSumBytes,
                static_cast<const isa::Byte*>(src) + group * src_group_step * kSumBytes,
                std::min(kGemmGroup, columns - group * kGemmGroup) * kSumBytes);
  }
}

// Goes through a whole tile, so that nothing behind the last column is touched.
void multiply_narrow(GemmKernels::Multiply multiply, const GemmTile& tile, size_t rows,
                     size_t columns) {
  alignas(64) isa::Byte whole[kGemmTileRows][kGemmMaxTileColumns * kSumBytes] = {};
  for (size_t row = 0; row < rows && tile.start != nullptr; ++row) {
    copy_sums(whole[row], kGemmGroup,
              static_cast<const isa::Byte*>(tile.start) + row * tile.start_row_step * kSumBytes,
              tile.start_group_step, columns);
  }
  multiply({tile.a, tile.b, tile.depth, whole, kGemmMaxTileColumns, kGemmGroup, whole,
            kGemmMaxTileColumns, kGemmGroup});
  for (size_t row = 0; row < rows; ++row) {
    copy_sums(static_cast<isa::Byte*>(tile.sums) + row * tile.row_step * kSumBytes, tile.group_step,
              whole[row], kGemmGroup, columns);
  }
}

// A few packed rows of A stay in the first-level cache while all of B passes.
void multiply_rows(const GemmKernels& kernels, const isa::Product& product, const float* a,
                   const float* b, size_t row, size_t rows) {
  const isa::Matrix& sums = product.sums;
  const auto multiply =
      (isa::is_real(sums.type) ? kernels.multiply_reals : kernels.multiply_integers)[rows - 1];
  const size_t row_step = sums.rows.group_step;
  const size_t group_step = sums.columns.group_bits == 0 ? kGemmGroup : sums.columns.group_step;
  GemmTile tile = {a, b, product.k, nullptr, row_step, group_step, nullptr, 0, kGemmGroup};
  if (product.accumulates) {
    tile.start_row_step = row_step;
    tile.start_group_step = group_step;
  }
  for (size_t column = 0; column < product.n; column += kernels.tile_columns) {
    tile.sums = sums.address(row, column);
    if (product.accumulates) {
      tile.start = tile.sums;
    } else if (product.bias != nullptr) {
      tile.start = static_cast<const isa::Byte*>(product.bias) + column * kSumBytes;
    }
    if (column + kernels.tile_columns <= product.n) {
      multiply(tile);
    } else {
      multiply_narrow(multiply, tile, rows, product.n - column);
    }
    tile.b += kernels.panel_pitch(product.k);
  }
}

}  // namespace

void gemm_packed(const GemmKernels& kernels, const isa::Product& product, const float* packed_b,
                 GemmScratch& scratch) {
  for (size_t first = 0; first < product.m; first += kGemmBlockRows) {
    const size_t count = std::min<size_t>(kGemmBlockRows, product.m - first);
    kernels.pack_a[product.a.type](scratch.a, product.a.from(first, 0), count, product.k);
    for (size_t row = 0, rows = 0; row < count; row += rows) {
      rows = next_tile_rows(count - row);
      multiply_rows(kernels, product, scratch.a + row * kGemmRowPitch, packed_b, first + row, rows);
    }
  }
}

void gemm(const GemmKernels& kernels, const isa::Product& product, GemmScratch& scratch) {
  for (size_t column = 0; column < product.n; column += kGemmBlockColumns) {
    isa::Product block = product;
    block.n = std::min<size_t>(kGemmBlockColumns, product.n - column);
    block.sums = product.sums.from(0, column);
    if (product.bias != nullptr)
      block.bias = static_cast<const isa::Byte*>(product.bias) + column * kSumBytes;
    // With no terms at all, the sums still get their start.
    for (size_t term = 0; term == 0 || term < product.k; term += kGemmDepth) {
      block.k = std::min<size_t>(kGemmDepth, product.k - term);
      block.a = product.a.from(0, term);
      kernels.pack_b[product.b.type](scratch.b, product.b.from(term, column), block.k, block.n);
      gemm_packed(kernels, block, scratch.b, scratch);
      block.accumulates = true;
    }
  }
}

}  // namespace opwright::simd
