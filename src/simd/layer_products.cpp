#include <algorithm>
#include <cmath>

#include "simd/layers.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/layer_products.cpp"
#include <hwy/foreach_target.h>
#include "simd/winograd-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

// Sums go to memory after so many terms, so that the rows of x stay in the second-level cache.
constexpr size_t kMostTerms = kTileColumns > kPanel ? 512 : 1024;

size_t evenly(size_t total, size_t most) {
  const size_t parts = (total + most - 1) / most;
  return (total + parts - 1) / parts;
}

template <Factors kFactors>
void multiply(const Rows& rows, const Columns& columns) {
  constexpr size_t kWordsOfX = kFactors == kPairsOfWeights ? 2 : 1;
  const size_t depth = rows.run_count * rows.run_length;
  // A share of the terms is a piece of one run, or several whole runs.
  const size_t most = rows.count <= kTileRows ? depth : kMostTerms;
  const size_t piece = (evenly(rows.run_length, most) + 3) / 4 * 4;
  const size_t together = evenly(rows.run_count, std::max<size_t>(most / rows.run_length, 1));
  for (size_t done = 0, terms = 0; done < depth; done += terms) {
    const size_t run = done / rows.run_length;
    const size_t skipped = done % rows.run_length;
    const size_t offset = rows.run_offsets[run] + skipped * kWordsOfX;
    Tile tile = {rows.starts, skipped > 0 ? &offset : rows.run_offsets + run,
                 std::min(together, rows.run_count - run),
                 std::min(piece, rows.run_length - skipped)};
    terms = tile.run_count * tile.run_length;
    const bool is_last = done + terms == depth;
    tile.panel_step = columns.panel_step;
    tile.y_step = columns.y_step;
    tile.lowest = columns.finish.lowest;
    tile.highest = columns.finish.highest;
    tile.clamps = is_last && !(tile.lowest == -kInfinity && tile.highest == kInfinity);
    const float* const weights = columns.weights + done * kPanel;
    for (size_t column = 0, width = 0; column < columns.count; column += width) {
      const size_t vectors = vectors_for(rows.count, columns.count - column);
      tile.lanes = width = std::min(vectors * kFloatLanes, columns.count - column);
      const Finish finish = columns.finish.from(column, column);
      const size_t next = column + width < columns.count || is_last
                              ? offset_in_panels(column + width, tile.panel_step)
                              : terms * kPanel;
      tile.weights = weights + offset_in_panels(column, tile.panel_step);
      tile.ahead = reinterpret_cast<uintptr_t>(weights) + next * sizeof(float);
      tile.y = columns.y + column;
      tile.addend = done == 0 ? finish.residual : tile.y;
      tile.bias = done == 0 ? finish.bias : nullptr;
      float last_biases[kFloatLanes];
      if (tile.bias != nullptr && width < kFloatLanes) {
        Float::store(load_some<Float>(tile.bias, width), last_biases);
        tile.bias = last_biases;
      }
      multiply_down<kFactors>(tile, rows.count, vectors);
      if (is_last && finish.activate != nullptr)
        finish.activate(tile.y, tile.y, tile.y_step, rows.count, width);
    }
  }
}

void fill_table(LayerKernels& kernels) {
  kernels.most_terms = kMostTerms;
  kernels.multiply[kFloats] = &multiply<kFloats>;
  kernels.multiply[kPairsOfWeights] = &multiply<kPairsOfWeights>;
#if HWY_TARGET == HWY_AVX3
  constexpr unsigned kHasBfloat16 = 1U << 5;
  unsigned features[4] = {};
  __get_cpuid_count(7, 1, features, features + 1, features + 2, features + 3);
  if ((features[0] & kHasBfloat16) != 0) kernels.multiply[kPairs] = &multiply<kPairs>;
#endif
  kernels.winograd[0] = &Winograd<2>::run;
  kernels.winograd[1] = &Winograd<4>::run;
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_layer_products(LayerKernels& kernels) { HWY_DYNAMIC_DISPATCH(fill_table)(kernels); }
}  // namespace opwright::simd
#endif
