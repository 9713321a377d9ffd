// What the kernels of Linear and ConvNhwc share.
#pragma once

#include "engine/kernels.h"
#include "ops/layers.h"
#include "simd/layers.h"

namespace opwright::engine {

// One run's tensors.
struct LayerData {
  const float* x;
  const float* weights;
  float* y;
  float* workspace;
  simd::Finish finish;
};

struct LayerKernel {
  std::function<void(const LayerData&)> run;
  size_t workspace_bytes = 0;
};

// `terms` is the length of each sum.
uint64_t cost_of_layer(const KernelRequest& request, size_t terms);

// Gives an empty kernel if the residual would widen the product.
Kernel finished(const KernelRequest& request, const ops::Finish& finish, const ir::Type& product,
                uint64_t cost, LayerKernel kernel);

// Cuts a result into parts for the caches, and enough of them for the threads.
struct Grid {
  Grid(size_t rows, size_t most_rows, size_t columns, size_t repeats, int threads);

  struct Part {
    size_t repeat;
    size_t row;
    size_t rows;
    size_t column;
    size_t columns;
  };

  size_t parts() const { return repeats_ * down_ * across_; }
  Part operator[](size_t index) const;

 private:
  size_t rows_;
  size_t columns_;
  size_t repeats_;
  size_t down_;
  size_t across_;
  size_t column_unit_;
};

inline constexpr size_t kMostRowsOfPart = 40 * simd::kTileRows;

// A convolution as a product of the pixels' windows and the packed weights. `images.x` is not read.
LayerKernel direct_convolution(const simd::Images& images, size_t batch,
                               const ops::Packing& packing, int threads);

}  // namespace opwright::engine
