// Attention, a few rows of scores at a time, so that they never leave the cache.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/pages.h"
#include "base/parallel.h"
#include "engine/layers.h"
#include "simd/transpose.h"

namespace opwright::engine {
namespace {

using ir::Dims;

constexpr size_t kRowsAtOnce = 6 * simd::kTileRows;

// A batch of matrices, as a transpose would give them. An axis of size one has the stride zero.
struct Matrices {
  Matrices(const ow_tensor& tensor, const Dims& axes) {
    const Dims dense = ops::broadcast_strides(dims_of(tensor), axes.size());
    for (const int64_t given : axes) {
      const size_t axis = ops::axis_in(given, axes.size());
      strides.push_back(dense[axis]);
      dims.push_back(
          axis + tensor.rank < axes.size() ? 1 : tensor.dims[axis + tensor.rank - axes.size()]);
    }
  }

  size_t rows() const { return dims.end()[-2]; }
  size_t columns() const { return dims.back(); }
  size_t row_step() const { return strides.end()[-2]; }
  size_t column_step() const { return columns() == 1 ? 1 : strides.back(); }

  float* at(void* data, const Dims& batch, size_t index) const {
    auto* first = static_cast<float*>(data);
    for (size_t axis = batch.size() - 2; axis-- > 0; index /= batch[axis])
      first += index % batch[axis] * strides[axis];
    return first;
  }

  Dims dims;
  Dims strides;
};

Dims list_of(const ops::Arguments& given, size_t attribute) {
  return {given.integers(attribute).begin(), given.integers(attribute).end()};
}

// The axes that undo these.
Dims inverse_of(const Dims& axes) {
  Dims inverse(axes.size());
  for (size_t i = 0; i < axes.size(); ++i)
    inverse[ops::axis_in(axes[i], axes.size())] = static_cast<int64_t>(i);
  return inverse;
}

struct Attention {
  explicit Attention(const ops::Arguments& given)
      : q(given[0], list_of(given, ops::kQueryAxes)),
        k(given[1], list_of(given, ops::kKeyAxes)),
        v(given[2], list_of(given, ops::kValueAxes)),
        y(given.output(), inverse_of(list_of(given, ops::kResultAxes))),
        scale(static_cast<float>(given.real(ops::kScale))),
        zeroes_nan(given.flag(ops::kZeroesNan)) {
    if (!given.has(3)) return;
    Dims unmoved = list_of(given, ops::kQueryAxes);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    mask.emplace(given[3], unmoved);
  }

  bool has_kernel() const {
    return q.column_step() == 1 && y.column_step() == 1 && q.columns() > 0 && k.columns() > 0 &&
           k.columns() == v.rows() && (!mask || mask->columns() == k.columns());
  }

  void run_part(void* const* data, const Grid::Part& part) const {
    const simd::LayerKernels& kernels = simd::layer_kernels();
    const size_t depth = q.columns();
    const size_t keys = k.columns();
    const size_t width = v.columns();
    const size_t padded_keys = round_up(keys, simd::kPanel);
    const size_t scores_step = padded_keys + simd::kPanel;
    float* const packed_k = scratch_floats(
        depth * padded_keys + keys * round_up(width, simd::kPanel) + kRowsAtOnce * scores_step);
    float* const scores = packed_k + depth * padded_keys;
    float* const packed_v = scores + kRowsAtOnce * scores_step;
    const auto matrix = [&](const Matrices& matrices, size_t tensor) {
      return matrices.at(data[tensor], y.dims, part.repeat);
    };
    simd::pack_panels(packed_k, matrix(k, 1), depth, k.row_step(), keys, k.column_step());
    simd::pack_panels(packed_v, matrix(v, 2), keys, v.row_step(), width, v.column_step());
    const float* const first_query = matrix(q, 0);
    const float* const first_mask = mask ? matrix(*mask, 3) : nullptr;
    float* const first_result = matrix(y, mask ? 4 : 3);

    const Grid blocks(part.rows, kRowsAtOnce, 1, 1, 1);
    for (size_t block = 0; block < blocks.parts(); ++block) {
      const size_t row = part.row + blocks[block].row;
      const size_t rows = blocks[block].rows;
      const size_t offset = 0;
      const float* starts[kRowsAtOnce];
      float sums[kRowsAtOnce];
      for (size_t i = 0; i < rows; ++i) starts[i] = first_query + (row + i) * q.row_step();
      kernels.multiply[simd::kFloats](
          {starts, rows, &offset, 1, depth},
          {packed_k, depth * simd::kPanel, padded_keys, scores, scores_step});
      kernels.exponentiate({scores, scores_step, rows, keys, scale,
                            mask ? first_mask + row * mask->row_step() : nullptr,
                            mask ? mask->row_step() : 0, sums});
      for (size_t i = 0; i < rows; ++i) starts[i] = scores + i * scores_step;
      float* result = first_result + row * y.row_step();
      kernels.multiply[simd::kFloats]({starts, rows, &offset, 1, keys},
                                      {packed_v, keys * simd::kPanel, width, result, y.row_step()});
      for (size_t i = 0; i < rows; ++i, result += y.row_step()) {
        kernels.weigh(result, result, 1 / sums[i], width, false);
        if (zeroes_nan && std::isnan(sums[i])) std::fill_n(result, width, 0.0F);
      }
    }
  }

  Matrices q;
  Matrices k;
  Matrices v;
  Matrices y;
  std::optional<Matrices> mask;
  float scale;
  bool zeroes_nan;
};

}  // namespace

Kernel prepare_attention(const KernelRequest& request) {
  Attention attention(request.given);
  if (!attention.has_kernel()) return {};
  const Matrices& y = attention.y;
  const size_t matrices = ir::count_of(y.dims) / y.rows() / y.columns();
  // Packing counts as a few more rows.
  const uint64_t cost = matrices * (y.rows() + kProductsForACost) * attention.k.columns() *
                        (attention.q.columns() + y.columns()) / kProductsForACost;
  const int threads = request.threads_for(cost);
  const Grid grid(y.rows(), y.rows(), 1, matrices, matrices % threads == 0 ? 1 : threads);
  auto run = [attention = std::move(attention), grid, threads](void* const* data) {
    parallel_for(threads, grid.parts(),
                 [&](size_t index) { attention.run_part(data, grid[index]); });
  };
  return {std::move(run), cost};
}

}  // namespace opwright::engine
