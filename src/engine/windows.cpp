// ConvNhwc and PoolNhwc.
#include "base/parallel.h"
#include "engine/layers.h"

namespace opwright::engine {
namespace {

simd::Images images_of(const ops::Window& window, const ow_tensor& x) {
  const auto slide = [](const ops::WindowAxis& axis) {
    return simd::Slide{axis.input,    axis.taps,    axis.stride,
                       axis.dilation, axis.padding, axis.output};
  };
  return {nullptr, slide(window.rows), slide(window.columns), static_cast<size_t>(x.dims[3])};
}

LayerKernel row_by_row(simd::LayerKernels::Window window, const simd::Images& all, size_t batch,
                       int threads) {
  const size_t rows = batch * all.rows.output;
  const size_t parts = threads > 1 ? std::min<size_t>(rows, 4 * threads) : 1;
  return {[=](const LayerData& data) {
    parallel_for(threads, parts, [&](size_t part) {
      simd::Images image = all;
      for (size_t row = rows * part / parts; row < rows * (part + 1) / parts; ++row) {
        image.x =
            data.x + row / all.rows.output * all.rows.input * all.columns.input * all.channels;
        window(image, static_cast<int64_t>(row % all.rows.output),
               {data.weights, all.rows.taps * all.columns.taps * simd::kPanel, all.channels,
                data.y + row * all.columns.output * all.channels, all.channels, data.finish});
      }
    });
  }};
}

LayerKernel winograd(const simd::Images& all, size_t batch, const ops::ConvNhwc& layer,
                     int threads) {
  constexpr size_t kTilesAtOnce = 5 * simd::kTileRows;
  const size_t tile = layer.tile;
  const size_t outputs = layer.outputs;
  const size_t tiles = batch * parts_of(all.rows.output, tile) * parts_of(all.columns.output, tile);
  // Parts of the same tiles each transform the input, so there are as few as will do.
  const size_t blocks = parts_of(tiles, kTilesAtOnce);
  const size_t across =
      blocks % threads == 0 || blocks > size_t{4} * threads
          ? 1
          : std::min<size_t>(threads, parts_of(outputs, simd::kTileColumnsAtMost));
  const size_t width = parts_of(parts_of(outputs, across), simd::kPanel) * simd::kPanel;
  const Grid grid(tiles, kTilesAtOnce, 1, parts_of(outputs, width),
                  across > 1 || blocks % threads == 0 ? 1 : threads);
  const size_t panel_step = (tile + 2) * (tile + 2) * all.channels * simd::kPanel;
  return {[=](const LayerData& data) {
    simd::Images images = all;
    images.x = data.x;
    parallel_for(threads, grid.parts(), [&](size_t index) {
      const Grid::Part part = grid[index];
      const size_t column = part.repeat * width;
      simd::layer_kernels().winograd[tile / 4](
          images,
          {part.row, part.rows,
           scratch_floats(simd::winograd_scratch(tile, part.rows, all.channels))},
          {data.weights + column / simd::kPanel * panel_step, panel_step,
           std::min(width, outputs - column), data.y + column, outputs,
           data.finish.from(column, column)});
    });
  }};
}

}  // namespace

Kernel prepare_convolution(const KernelRequest& request) {
  // A depthwise product waits for its loads.
  constexpr size_t kDepthwiseSlowness = 4;
  const ops::ConvNhwc layer(request.given);
  const ow_tensor& x = request.given[ops::kInput];
  if (layer.is_depthwise() && request.given.has(ops::kResidual)) return {};
  const simd::Images images = images_of(layer.window, x);
  const uint64_t cost = cost_of_layer(
      request, layer.window.taps() * (layer.is_depthwise() ? kDepthwiseSlowness : layer.inputs));
  const int threads = request.threads_for(cost);
  return finished(
      request, layer.finish, layer.product, cost,
      layer.is_depthwise() ? row_by_row(simd::layer_kernels().depthwise, images, x.dims[0], threads)
      : layer.tile != 0
          ? winograd(images, x.dims[0], layer, threads)
          : direct_convolution(images, x.dims[0], layer.packing(request.given[ops::kWeights].dtype),
                               threads));
}

Kernel prepare_pool(const KernelRequest& request) {
  const ops::Window window(request.given, request.given.integers(3), ops::Channels::kLast);
  const ow_tensor& x = request.given[0];
  const simd::LayerKernels& kernels = simd::layer_kernels();
  const uint64_t cost = ops::size_of(request.given.output()) * window.taps() / 2;
  const LayerKernel pool =
      row_by_row(request.given.flag(4) ? kernels.average_pool : kernels.max_pool,
                 images_of(window, x), x.dims[0], request.threads_for(cost));
  return {[pool](void* const* data) {
            pool.run({static_cast<float*>(data[0]), nullptr, static_cast<float*>(data[1])});
          },
          cost};
}

}  // namespace opwright::engine
