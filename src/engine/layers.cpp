#include "engine/layers.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/block_program.h"
#include "simd/transpose.h"

namespace opwright::engine {
namespace {

static_assert(ops::kPanel == simd::kPanel && ops::kActivations.size() == simd::kActivationCount);

// Weights that are not constant are packed as it goes, a few panels at a time.
LayerKernel linear_on_matrix(const ops::Linear& layer, size_t rows, int threads) {
  constexpr size_t kMostPackedWords = size_t{64} * 1024;
  const size_t inputs = layer.inputs;
  const size_t outputs = layer.outputs;
  const size_t width = std::max<size_t>(kMostPackedWords / inputs / simd::kTileColumnsAtMost, 1) *
                       simd::kTileColumnsAtMost;
  const size_t across = parts_of(outputs, width);
  const Grid grid(rows, rows, 1, across, threads);
  const size_t input_step = layer.is_transposed ? 1 : outputs;
  const size_t output_step = layer.is_transposed ? inputs : 1;
  return {[=](const LayerData& data) {
    parallel_for(threads, grid.parts(), [&](size_t index) {
      constexpr size_t kRowsAtOnce = 8 * simd::kTileRows;
      const Grid::Part part = grid[index];
      const size_t column = part.repeat * width;
      const size_t columns = std::min(width, outputs - column);
      float* const panels = scratch_floats(inputs * width);
      simd::pack_panels(panels, data.weights + column * output_step, inputs, input_step, columns,
                        output_step);
      for (size_t row = part.row; row < part.row + part.rows; row += kRowsAtOnce) {
        const float* starts[kRowsAtOnce];
        const size_t count = std::min(kRowsAtOnce, part.row + part.rows - row);
        for (size_t i = 0; i < count; ++i) starts[i] = data.x + (row + i) * inputs;
        const size_t first = row * outputs + column;
        const size_t offset = 0;
        simd::layer_kernels().multiply[simd::kFloats](
            {starts, count, &offset, 1, inputs},
            {panels, inputs * simd::kPanel, columns, data.y + first, outputs,
             data.finish.from(column, first)});
      }
    });
  }};
}

}  // namespace

uint64_t cost_of_layer(const KernelRequest& request, size_t terms) {
  return ops::size_of(request.tensors.back()) * (terms + kProductsForACost) / kProductsForACost +
         ops::size_of(request.given[ops::kWeights]);
}

Kernel finished(const KernelRequest& request, const ops::Finish& finish, const ir::Type& product,
                uint64_t cost, LayerKernel kernel) {
  const ow_tensor& y = request.tensors.back();
  const size_t output = request.tensors.size() - 1;
  if (ops::size_of(y) != static_cast<size_t>(ir::count_of(product.dims))) return {};
  simd::Finish fixed = {.lowest = static_cast<float>(finish.lowest),
                        .highest = static_cast<float>(finish.highest)};
  if (!finish.activation.empty())
    fixed.activate =
        simd::layer_kernels().activate[std::ranges::find(ops::kActivations, finish.activation) -
                                       ops::kActivations.begin()];
  const bool has_residual = request.given.has(ops::kResidual);
  std::optional<Broadcast> spread;
  if (has_residual && ops::size_of(request.given[ops::kResidual]) != ops::size_of(y))
    spread.emplace(request.given[ops::kResidual], y);
  const size_t workspace_bytes = kernel.workspace_bytes;
  auto run = [=, has_bias = request.given.has(ops::kBias), count = ops::size_of(y),
              layer = std::move(kernel.run)](void* const* data) {
    const auto floats = [&](size_t index) { return static_cast<float*>(data[index]); };
    LayerData all = {floats(ops::kInput), floats(ops::kWeights), floats(output),
                     workspace_bytes > 0 ? floats(output + 1) : nullptr, fixed};
    if (has_bias) all.finish.bias = floats(ops::kBias);
    if (has_residual) all.finish.residual = spread ? all.y : floats(output - 1);
    if (spread)
      spread->read(static_cast<char*>(data[output]), static_cast<const char*>(data[output - 1]), 0,
                   count);
    layer(all);
  };
  return {.run = std::move(run),
          .cost = cost,
          .workspace_bytes = workspace_bytes,
          .overwritable_input = has_residual && !spread ? std::optional(output - 1) : std::nullopt};
}

Grid::Grid(size_t rows, size_t most_rows, size_t columns, size_t repeats, int threads)
    : rows_(rows),
      columns_(columns),
      repeats_(repeats),
      down_(parts_of(parts_of(rows, simd::kTileRows), parts_of(most_rows, simd::kTileRows))),
      across_(1),
      column_unit_(columns >= 4 * simd::kTileColumnsAtMost ? simd::kTileColumnsAtMost
                                                           : simd::kPanel) {
  // Several for each, so that one that starts late holds nobody up.
  const size_t wanted = threads > 1 ? size_t{4} * threads : 1;
  // Each part reads all of its rows and all of its columns' weights, so squares read the least.
  while (parts() < wanted || (parts() < 4 * wanted && parts() % threads != 0)) {
    const bool can_cut_rows = rows_ / (down_ + 1) >= 2 * simd::kTileRows;
    const bool can_cut_columns =
        columns_ / (across_ + 1) >= std::max(column_unit_, 2 * simd::kPanel);
    if (!can_cut_rows && !can_cut_columns) break;
    ++(can_cut_columns && (!can_cut_rows || 2 * columns_ / across_ > rows_ / down_) ? across_
                                                                                    : down_);
  }
}

Grid::Part Grid::operator[](size_t index) const {
  const auto cut = [](size_t size, size_t unit, size_t count, size_t place) {
    return std::min(parts_of(size, unit) * place / count * unit, size);
  };
  const size_t down = index / across_ % down_;
  const size_t row = cut(rows_, simd::kTileRows, down_, down);
  const size_t column = cut(columns_, column_unit_, across_, index % across_);
  return {index / across_ / down_, row, cut(rows_, simd::kTileRows, down_, down + 1) - row, column,
          cut(columns_, column_unit_, across_, index % across_ + 1) - column};
}

Kernel prepare_linear(const KernelRequest& request) {
  const ops::Linear layer(request.given);
  const int64_t rows = ir::count_of(layer.product.dims) / layer.outputs;
  const uint64_t cost = cost_of_layer(request, layer.inputs);
  const int threads = request.threads_for(cost);
  if (!layer.is_packed)
    return finished(request, layer.finish, layer.product, cost,
                    linear_on_matrix(layer, rows, threads));
  const simd::Images line = {
      nullptr, {1, 1, 1, 1, 0, 1}, {rows, 1, 1, 1, 0, rows}, static_cast<size_t>(layer.inputs)};
  const ops::Packing packing(1, layer.outputs, layer.inputs, 1, 0,
                             request.given[ops::kWeights].dtype);
  return finished(request, layer.finish, layer.product, cost,
                  direct_convolution(line, 1, packing, threads));
}

}  // namespace opwright::engine
