// The register tile of a layer's product. It reads x where it lies, so only weights are packed.
#if defined(OPWRIGHT_SIMD_LAYER_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPWRIGHT_SIMD_LAYER_TILES_INL
#undef OPWRIGHT_SIMD_LAYER_TILES_INL
#else
#define OPWRIGHT_SIMD_LAYER_TILES_INL
#endif

#include <array>
#include <utility>

#include "simd/layers.h"
#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {

// With kTileRows, as many sums as the registers hold beside a row of weights and one element of x.
constexpr size_t kTileVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 4;
constexpr size_t kTileColumns = kTileVectors * kFloatLanes;
// A single row waits for memory, which delivers more to several streams.
constexpr size_t kSingleRowVectors = HWY_TARGET == HWY_AVX3 ? 4 : 8;

struct Tile {
  const float* const* starts;
  const size_t* run_offsets;
  size_t run_count;
  size_t run_length;
  const float* weights;
  size_t panel_step;
  uintptr_t ahead;    // weights that are fetched meanwhile
  size_t ahead_step;  // in bytes, for each term
  float* y;
  size_t y_step;
  const float* addend;  // laid out as y; may be null, and so may the bias
  const float* bias;
  float lowest;
  float highest;
  bool clamps;
  size_t lanes;  // that count, of a tile of one vector
};

constexpr size_t offset_in_panels(size_t column, size_t panel_step) {
  return column / kPanel * panel_step + column % kPanel;
}

// Loops over rows and vectors must vanish, or the sums would live in memory.
#define OW_EACH(index, count) _Pragma("GCC unroll 24") for (size_t index = 0; index < (count); ++index)

template <Factors kFactors>
HWY_INLINE Floats add_product(Floats x, Floats weights, Floats sum) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (kFactors == kPairs) {
    // The intrinsic would need a target of its own.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weights.raw));
    return sum;
  }
#endif
  return hn::MulAdd(x, weights, sum);
}

template <Factors kFactors, size_t kRows, size_t kVectors>
struct Sums {
  static constexpr size_t kWordsOfX = kFactors == kPairsOfWeights ? 2 : 1;
  static constexpr size_t kPanels = (kVectors * kFloatLanes + kPanel - 1) / kPanel;

  HWY_INLINE void add_term(const float* const (&x)[kRows], size_t term, const float* weights, size_t panel_step) {
    OW_EACH(half, kWordsOfX) {
      Floats right[kVectors];
      OW_EACH(v, kVectors) {
        right[v] = Float::load(weights + offset_in_panels(v * kFloatLanes, panel_step));
        if constexpr (kFactors == kPairsOfWeights) {
          const Words pair = bits_of(right[v]);
          right[v] = from_bits(half == 0 ? hn::ShiftLeft<16>(pair) : hn::And(pair, word(0xFFFF0000)));
        }
      }
      OW_EACH(row, kRows) {
        const Floats left = splat(x[row][term * kWordsOfX + half]);
        OW_EACH(v, kVectors) all[row][v] = add_product<kFactors>(left, right[v], all[row][v]);
      }
    }
  }

  HWY_INLINE void add_terms(const Tile& tile) {
    constexpr size_t kUnrolled = HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? 1 : 4;
    constexpr size_t kTermsForAFetch = kRows == 1 || kUnrolled == 1 ? 1 : 2;
    const float* weights = tile.weights;
    const size_t panel_step = tile.panel_step;
    const size_t length = tile.run_length;
    const size_t ahead_step = tile.ahead_step * kTermsForAFetch;
    uintptr_t ahead = tile.ahead;
    for (size_t run = 0; run < tile.run_count; ++run) {
      const float* x[kRows];
      OW_EACH(row, kRows) x[row] = tile.starts[row] + tile.run_offsets[run];
      size_t term = 0;
      for (; term + kUnrolled <= length; term += kUnrolled, weights += kUnrolled * kPanel) {
        OW_EACH(i, kUnrolled) {
          if (i % kTermsForAFetch == 0) {
            OW_EACH(panel, kPanels) __builtin_prefetch(reinterpret_cast<void*>(ahead + panel * panel_step * sizeof(float)), 0, 2);
            ahead += ahead_step;
          }
          add_term(x, term + i, weights + i * kPanel, panel_step);
        }
      }
#pragma GCC unroll 1
      for (; kUnrolled > 1 && term < length; ++term, weights += kPanel) add_term(x, term, weights, panel_step);
    }
  }

  Floats all[kRows][kVectors];
};

HWY_NOINLINE inline void finish_some(Floats sum, const Tile& tile, size_t row) {
  if (tile.bias != nullptr) sum = hn::Add(sum, load_some<Float>(tile.bias, tile.lanes));
  if (tile.addend != nullptr) sum = hn::Add(sum, load_some<Float>(tile.addend + row * tile.y_step, tile.lanes));
  if (tile.clamps) sum = clamp(sum, tile.lowest, tile.highest);
  store_some<Float>(sum, tile.y + row * tile.y_step, tile.lanes);
}

template <Factors kFactors, size_t kRows, size_t kVectors>
void multiply_tile(const Tile& tile) {
  using Mine = Sums<kFactors, kRows, kVectors>;
  Mine sums;
  const size_t y_step = tile.y_step;
  float* const y = tile.y;
  const float* const addend = tile.addend;
  OW_EACH(row, kRows) {
    OW_EACH(v, kVectors) sums.all[row][v] = splat(0);
    OW_EACH(line, Mine::kPanels) __builtin_prefetch((addend != nullptr ? addend : y) + row * y_step + line * kPanel);
  }
  sums.add_terms(tile);
  if (kVectors == 1 && tile.lanes < kFloatLanes) {
    OW_EACH(row, kRows) finish_some(sums.all[row][0], tile, row);
    return;
  }
#define OW_UPDATE(expression) OW_EACH(row, kRows) OW_EACH(v, kVectors) sums.all[row][v] = expression
  if (const float* bias = tile.bias) {
    OW_UPDATE(hn::Add(sums.all[row][v], Float::load(bias + v * kFloatLanes)));
  }
  if (addend != nullptr) {
    OW_UPDATE(hn::Add(sums.all[row][v], Float::load(addend + row * y_step + v * kFloatLanes)));
  }
  if (tile.clamps) {
    OW_UPDATE(clamp(sums.all[row][v], tile.lowest, tile.highest));
  }
#undef OW_UPDATE
  OW_EACH(row, kRows) OW_EACH(v, kVectors) Float::store(sums.all[row][v], y + row * y_step + v * kFloatLanes);
}

using MultiplyTile = void (*)(const Tile&);

template <Factors kFactors, size_t kVectors, size_t... kIndices>
constexpr std::array<MultiplyTile, kTileRows> tiles_by_rows(std::index_sequence<kIndices...> /*indices*/) {
  return {&multiply_tile<kFactors, kIndices + 1, kVectors>...};
}

// The widest tile for so many columns, in vectors.
HWY_INLINE size_t vectors_for(size_t rows, size_t columns) {
  if (rows == 1 && columns >= kSingleRowVectors * kFloatLanes) return kSingleRowVectors;
  return columns >= kTileColumns ? kTileVectors : columns >= 2 * kFloatLanes ? 2 : 1;
}

// All the rows of one column of tiles. Meanwhile they fetch as many weights from `tile.ahead` on.
template <Factors kFactors>
void multiply_down(Tile tile, size_t rows, size_t vectors) {
  constexpr auto kRowCounts = std::make_index_sequence<kTileRows>();
  static constexpr std::array kTiles = {tiles_by_rows<kFactors, 1>(kRowCounts), tiles_by_rows<kFactors, 2>(kRowCounts),
                                        tiles_by_rows<kFactors, kTileVectors>(kRowCounts)};
  constexpr size_t kRowBytes = kPanel * sizeof(float);
  constexpr size_t kLeadBytes = 16 * kRowBytes;
  const size_t tiles = (rows + kTileRows - 1) / kTileRows;
  tile.ahead_step = (kRowBytes + tiles - 1) / tiles;
  if (tiles == 1) tile.ahead = reinterpret_cast<uintptr_t>(tile.weights) + kLeadBytes;
  if (vectors > kTileVectors) return multiply_tile<kFactors, 1, kSingleRowVectors>(tile);
  const auto& by_rows = kTiles[std::min<size_t>(vectors, 3) - 1];
  while (true) {
    // Fewer than four rows would wait for their own sums, so the last tiles share what is left.
    const size_t count = rows <= kTileRows ? rows : rows < kTileRows + 4 ? (rows + 1) / 2 : rows == 2 * kTileRows + 1 ? 5 : kTileRows;
    by_rows[count - 1](tile);
    if ((rows -= count) == 0) return;
    tile.starts += count;
    tile.y += count * tile.y_step;
    if (tile.addend != nullptr) tile.addend += count * tile.y_step;
    tile.ahead += tile.ahead_step * tile.run_count * tile.run_length;
  }
}

}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
