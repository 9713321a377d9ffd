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
  const float* bias;    // of whole vectors
  float lowest;
  float highest;
  bool clamps;
  size_t lanes;  // that count, of a tile of one vector
};

constexpr size_t offset_in_panels(size_t column, size_t panel_step) {
  return column / kPanel * panel_step + column % kPanel;
}

// Loops over rows and vectors must vanish, or the sums would live in memory.
#define OW_EACH(index, count) \
  _Pragma("GCC unroll 24") for (size_t index = 0; index < (count); ++index)

template <Factors kFactors>
HWY_INLINE Floats add_product(Floats x, Floats weights, Floats sum) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  // Left to itself, GCC reorders these, and moves the sums between registers.
  if constexpr (kFactors == kPairs) {
    asm volatile("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weights.raw));
  } else {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weights.raw));
  }
  return sum;
#else
  return hn::MulAdd(x, weights, sum);
#endif
}

HWY_NOINLINE inline void finish_some(Floats sum, const Tile& tile, size_t place) {
  if (tile.addend != nullptr) sum = hn::Add(sum, load_some<Float>(tile.addend + place, tile.lanes));
  if (tile.clamps) sum = clamp(sum, tile.lowest, tile.highest);
  store_some<Float>(sum, tile.y + place, tile.lanes);
}

template <Factors kFactors, size_t kRows, size_t kVectors>
struct Sums {
  static constexpr size_t kWordsOfX = kFactors == kPairsOfWeights ? 2 : 1;
  static constexpr size_t kPanels = (kVectors * kFloatLanes + kPanel - 1) / kPanel;

  HWY_INLINE void add_term(const float* const (&x)[kRows], size_t term, const float* weights,
                           size_t panel_step) {
    OW_EACH(half, kWordsOfX) {
      Floats right[kVectors];
      OW_EACH(v, kVectors) {
        right[v] = Float::load(weights + offset_in_panels(v * kFloatLanes, panel_step));
        if constexpr (kFactors == kPairsOfWeights) {
          const Words pair = bits_of(right[v]);
          right[v] =
              from_bits(half == 0 ? hn::ShiftLeft<16>(pair) : hn::And(pair, word(0xFFFF0000)));
        }
      }
      OW_EACH(row, kRows) {
        const Floats left = splat(x[row][term * kWordsOfX + half]);
        OW_EACH(v, kVectors) all[row][v] = add_product<kFactors>(left, right[v], all[row][v]);
      }
    }
  }

  HWY_INLINE void add_run(const Tile& tile, const float* const* starts, size_t run,
                          const float* weights, uintptr_t& ahead) {
    constexpr size_t kUnrolled =
        HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? 1 : 4;
    constexpr size_t kTermsForAFetch = kUnrolled == 1 ? 1 : 2;
    const size_t panel_step = tile.panel_step;
    const size_t ahead_step = tile.ahead_step * kTermsForAFetch;
    const size_t whole = tile.run_length / kUnrolled * kUnrolled;
    const float* x[kRows];
    OW_EACH(row, kRows) x[row] = starts[row] + tile.run_offsets[run];
    for (size_t term = 0; term != whole; term += kUnrolled, weights += kUnrolled * kPanel) {
      OW_EACH(i, kUnrolled) {
        // A single row reads so steadily that the CPU's own prefetcher does better.
        if (kRows > 1 && i % kTermsForAFetch == 0) {
          OW_EACH(panel, kPanels)
          __builtin_prefetch(reinterpret_cast<void*>(ahead + panel * panel_step * sizeof(float)), 0,
                             2);
          ahead += ahead_step;
        }
        add_term(x, term + i, weights + i * kPanel, panel_step);
      }
    }
#pragma GCC unroll 1
    for (size_t term = whole; term != tile.run_length; ++term, weights += kPanel)
      add_term(x, term, weights, panel_step);
  }

  // `first` is the place of the first sum in y.
  HWY_INLINE void finish(const Tile& tile, size_t first) {
    const size_t step = tile.y_step;
    if (kVectors == 1 && tile.lanes < kFloatLanes) {
      OW_EACH(row, kRows) finish_some(all[row][0], tile, first + row * step);
      return;
    }
    if (tile.addend != nullptr) {
      const float* addend = tile.addend + first;
      OW_EACH(row, kRows) {
        OW_EACH(v, kVectors)
        all[row][v] = hn::Add(all[row][v], Float::load(addend + v * kFloatLanes));
        addend += step;
      }
    }
    if (tile.clamps) {
      OW_EACH(row, kRows)
      OW_EACH(v, kVectors) all[row][v] = clamp(all[row][v], tile.lowest, tile.highest);
    }
    float* y = tile.y + first;
    OW_EACH(row, kRows) {
      OW_EACH(v, kVectors) Float::store(all[row][v], y + v * kFloatLanes);
      y += step;
    }
  }

  Floats all[kRows][kVectors];
};

// So many tiles, one below the other, from `first_row` on. Moves `tile.ahead` on.
template <Factors kFactors, size_t kRows, size_t kVectors>
void multiply_tiles(Tile& tile, size_t first_row, size_t count) {
  using Mine = Sums<kFactors, kRows, kVectors>;
  uintptr_t ahead = tile.ahead;
  for (size_t row = first_row, end = first_row + count * kRows; row != end; row += kRows) {
    Mine sums;
    OW_EACH(v, kVectors) {
      const Floats start =
          tile.bias != nullptr ? Float::load(tile.bias + v * kFloatLanes) : splat(0);
      OW_EACH(i, kRows) sums.all[i][v] = start;
    }
    const float* target = (tile.addend != nullptr ? tile.addend : tile.y) + row * tile.y_step;
    OW_EACH(i, kRows) {
      OW_EACH(line, Mine::kPanels) __builtin_prefetch(target + line * kPanel);
      target += tile.y_step;
    }
    size_t run = 0;
    do {
      sums.add_run(tile, tile.starts + row, run, tile.weights + run * tile.run_length * kPanel,
                   ahead);
    } while (++run != tile.run_count);
    sums.finish(tile, row * tile.y_step);
  }
  tile.ahead = ahead;
}

using MultiplyTiles = void (*)(Tile&, size_t, size_t);

template <Factors kFactors, size_t kVectors, size_t... kIndices>
constexpr std::array<MultiplyTiles, kTileRows> tiles_by_rows(
    std::index_sequence<kIndices...> /*indices*/) {
  return {&multiply_tiles<kFactors, kIndices + 1, kVectors>...};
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
  static constexpr std::array kTiles = {tiles_by_rows<kFactors, 1>(kRowCounts),
                                        tiles_by_rows<kFactors, 2>(kRowCounts),
                                        tiles_by_rows<kFactors, kTileVectors>(kRowCounts)};
  constexpr size_t kRowBytes = kPanel * sizeof(float);
  constexpr size_t kLeadBytes = 16 * kRowBytes;
  const size_t tiles = (rows + kTileRows - 1) / kTileRows;
  tile.ahead_step = (kRowBytes + tiles - 1) / tiles;
  if (tiles == 1) tile.ahead = reinterpret_cast<uintptr_t>(tile.weights) + kLeadBytes;
  if (vectors > kTileVectors) return multiply_tiles<kFactors, 1, kSingleRowVectors>(tile, 0, 1);
  // A tile of few rows would wait for its own sums, so the rows are shared out evenly.
  const auto& by_rows = kTiles[std::min<size_t>(vectors, 3) - 1];
  const size_t height = (rows + tiles - 1) / tiles;
  const size_t lower = tiles * height - rows;
  by_rows[height - 1](tile, 0, tiles - lower);
  if (lower > 0) by_rows[height - 2](tile, (tiles - lower) * height, lower);
}

}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
