// PackWeights, a panel at a time.
#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "engine/block_routines.h"
#include "engine/layers.h"
#include "simd/transpose.h"

namespace opwright::engine {
namespace {

using simd::kPanel;

// From rows by input and then by tap, to rows by point and then by input.
void transform(const ops::Packing& packing, float* to, const float* from) {
  const auto matrix = ops::winograd_matrix(packing.tile);
  const size_t side = matrix.size();
  const auto weigh = [&](float* dst, const float* src, size_t step, const ops::Row3& row) {
    const std::array g = {static_cast<float>(row[0]), static_cast<float>(row[1]),
                          static_cast<float>(row[2])};
    float sums[kPanel];
    for (size_t i = 0; i < kPanel; ++i)
      sums[i] = g[0] * src[i] + g[1] * src[step + i] + g[2] * src[2 * step + i];
    std::memcpy(dst, sums, sizeof sums);
  };
  for (int64_t input = 0; input < packing.inputs; ++input, from += 9 * kPanel) {
    for (size_t down = 0; down < side; ++down) {
      float line[3 * kPanel];
      for (size_t tap = 0; tap < 3; ++tap)
        weigh(line + tap * kPanel, from + tap * kPanel, 3 * kPanel, matrix[down]);
      for (size_t across = 0; across < side; ++across)
        weigh(to + ((down * side + across) * packing.inputs + input) * kPanel, line, kPanel,
              matrix[across]);
    }
  }
}

void reorder(const ops::Packing& packing, float* to, const float* from) {
  for (int64_t tap = 0; tap < packing.taps; ++tap) {
    for (int64_t input = 0; input < packing.inputs; ++input, to += kPanel)
      std::memcpy(to, from + (input * packing.taps + tap) * kPanel, kPanel * sizeof(float));
  }
}

// Interleaves each two rows.
void pair_up(float* rows, size_t depth) {
  for (size_t row = 0; row < depth; row += 2, rows += 2 * kPanel) {
    float pairs[2 * kPanel];
    for (size_t i = 0; i < kPanel; ++i) {
      pairs[2 * i] = rows[i];
      pairs[2 * i + 1] = rows[kPanel + i];
    }
    std::memcpy(rows, pairs, sizeof pairs);
  }
}

// Several panels at a time, since the rows of a transposed matrix lie far apart.
void pack_part(const ops::Packing& packing, void* const* data, int64_t group, int64_t first,
               size_t outputs) {
  const size_t depth = packing.inputs * packing.taps;
  const size_t words = parts_of(outputs, kPanel) * depth * kPanel;
  const bool is_narrow = packing.dtype == OW_DTYPE_BFLOAT16;
  void* const packed = static_cast<char*>(data[1]) +
                       packing.packed_place(group, first, 0, 0) * width_of(packing.dtype);
  float* const scratch = is_narrow || packing.taps > 1 ? scratch_floats(2 * words) : nullptr;
  float* const ordered = is_narrow ? scratch + words : static_cast<float*>(packed);
  float* const by_input = packing.taps > 1 ? scratch : ordered;
  simd::pack_panels(
      by_input,
      static_cast<const char*>(data[0]) + packing.plain_place(group, first, 0, 0) * sizeof(float),
      depth, packing.is_transposed ? packing.outputs : 1, outputs,
      packing.is_transposed ? 1 : depth);
  for (size_t panel = 0; panel < parts_of(outputs, kPanel) && packing.taps > 1; ++panel) {
    (packing.tile != 0 ? transform : reorder)(
        packing, ordered + panel * packing.packed_taps() * packing.inputs * kPanel,
        by_input + panel * depth * kPanel);
  }
  if (!is_narrow) return;
  pair_up(ordered, words / kPanel);
  conversion_for(OW_DTYPE_BFLOAT16, OW_DTYPE_FLOAT32)(packed, ordered, ordered, words);
}

}  // namespace

Kernel prepare_packing(const KernelRequest& request) {
  const ops::Packing packing(request.given);
  const size_t width = packing.is_transposed ? 8 * kPanel : kPanel;
  const size_t across = parts_of(packing.outputs, width);
  const uint64_t cost = 2 * ops::size_of(request.given.output());
  const auto run = [=, threads = request.threads_for(cost)](void* const* data) {
    parallel_for(threads, packing.groups * across, [&](size_t part) {
      const size_t first = part % across * width;
      pack_part(packing, data, static_cast<int64_t>(part / across), static_cast<int64_t>(first),
                std::min(width, packing.outputs - first));
    });
  };
  return {run, cost};
}

}  // namespace opwright::engine
