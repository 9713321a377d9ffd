// Matrix products and convolutions, on the packed GEMM.
#include "ops/products.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/block_routines.h"
#include "engine/kernels.h"
#include "ops/windows.h"
#include "simd/gemm.h"

namespace opwright::engine {
namespace {

using isa::Matrix;

constexpr size_t kPartRows = 8 * simd::kGemmBlockRows;
constexpr size_t kPartColumns = simd::kGemmBlockColumns;
constexpr uint64_t kProductsForACost = 12;

size_t parts_of(size_t size, size_t part) { return (size + part - 1) / part; }

void multiply(const isa::Product& product) {
  thread_local const auto scratch = std::make_unique<simd::GemmScratch>();
  simd::gemm(simd::routines().gemm, product, *scratch);
}

float* floats_for(size_t count) {
  thread_local std::vector<float> floats;
  if (floats.size() < count) floats.resize(count);
  return floats.data();
}

struct Products {
  size_t parts() const {
    return ir::count_of(shape.batch) * parts_of(shape.m, kPartRows) *
           parts_of(shape.n, kPartColumns);
  }

  void run_part(void* const* data, size_t part) const {
    const size_t across = parts_of(shape.n, kPartColumns);
    const size_t down = parts_of(shape.m, kPartRows);
    const size_t matrix = part / across / down;
    const size_t row = part / across % down * kPartRows;
    const size_t column = part % across * kPartColumns;
    const size_t rows = std::min<size_t>(kPartRows, shape.m - row);
    const size_t columns = std::min<size_t>(kPartColumns, shape.n - column);
    const auto at = [&](size_t tensor, size_t element) {
      return static_cast<char*>(data[tensor]) + element * isa::bit_width(type) / 8;
    };
    const char* a = at(
        0, (ops::broadcast_index(shape.batch_of_a, shape.batch, matrix) * shape.m + row) * shape.k);
    const char* b =
        at(1, ops::broadcast_index(shape.batch_of_b, shape.batch, matrix) * shape.k * shape.n +
                  column);
    const size_t first = (matrix * shape.m + row) * shape.n + column;
    float* wide = narrow != nullptr ? floats_for(rows * columns) : nullptr;
    const Matrix sums = wide != nullptr ? Matrix::row_major(wide, OW_FLOAT32, columns)
                                        : Matrix::row_major(at(2, first), OW_FLOAT32, shape.n);
    multiply({Matrix::row_major(a, type, shape.k), Matrix::row_major(b, type, shape.n), sums, rows,
              columns, static_cast<uint64_t>(shape.k)});
    for (size_t i = 0; i < rows && wide != nullptr; ++i)
      narrow(at(2, first + i * shape.n), wide + i * columns, wide, columns);
  }

  ops::ProductShape shape;
  ow_type type;
  simd::Map narrow;  // null for float32
};

// Each group of each image is its weights times the input's patches, a few places at a time.
struct Convolution {
  size_t parts() const { return planes * parts_of(window.output_plane(), kPartColumns); }

  // A row for each input channel and tap.
  const float* patches_of(const float* x, size_t first, size_t places) const {
    float* const patches = floats_for(inputs * window.taps() * places);
    float* next = patches;
    for (size_t row = 0; row < inputs * window.taps(); ++row) {
      const float* plane = x + row / window.taps() * window.input_plane();
      const auto tap = static_cast<int64_t>(row % window.taps());
      auto down = static_cast<int64_t>(first) / window.columns.output;
      auto across = static_cast<int64_t>(first) % window.columns.output;
      for (const float* end = next + places; next < end; ++down, across = 0) {
        const int64_t line = window.rows.source(down, tap / window.columns.taps);
        int64_t column = window.columns.source(across, tap % window.columns.taps);
        for (int64_t left = std::min(end - next, window.columns.output - across); left > 0;
             --left, column += window.columns.stride)
          *next++ = window.rows.holds(line) && window.columns.holds(column)
                        ? plane[line * window.columns.input + column]
                        : 0;
      }
    }
    return patches;
  }

  void run_part(void* const* data, size_t part) const {
    const size_t all_places = window.output_plane();
    const size_t plane = part / parts_of(all_places, kPartColumns);
    const size_t first = part % parts_of(all_places, kPartColumns) * kPartColumns;
    const size_t places = std::min(kPartColumns, all_places - first);
    const size_t depth = inputs * window.taps();
    const size_t first_output = plane % groups * outputs;
    const float* x = static_cast<const float*>(data[0]) + plane * inputs * window.input_plane();
    float* y = static_cast<float*>(data[has_bias ? 3 : 2]) + plane * outputs * all_places + first;
    for (size_t i = 0; i < outputs && has_bias; ++i)
      std::fill_n(y + i * all_places, places, static_cast<const float*>(data[2])[first_output + i]);
    multiply({Matrix::row_major(static_cast<const float*>(data[1]) + first_output * depth,
                                OW_FLOAT32, depth),
              Matrix::row_major(patches_of(x, first, places), OW_FLOAT32, places),
              Matrix::row_major(y, OW_FLOAT32, all_places), outputs, places, depth, nullptr,
              has_bias});
  }

  ops::Window window;
  size_t groups;
  size_t planes;  // images times groups
  size_t inputs;  // channels of a group
  size_t outputs;
  bool has_bias;
};

template <typename Work>
Kernel in_parts(const KernelRequest& request, Work work, uint64_t depth) {
  const uint64_t cost = ops::size_of(request.tensors.back()) * depth / kProductsForACost +
                        ops::size_of(request.given[1]);
  const auto run = [work, parts = work.parts(),
                    threads = request.threads_for(cost)](void* const* data) {
    parallel_for(threads, parts, [&](size_t part) { work.run_part(data, part); });
  };
  return {run, cost};
}

}  // namespace

Kernel prepare_product(const KernelRequest& request) {
  const int32_t dtype = request.given[0].dtype;
  ops::ProductShape shape(request.given[0], request.given[1]);
  if (kind_of(dtype) != Kind::kReal || dtype == OW_DTYPE_FLOAT64 || shape.k == 0) return {};
  if (ir::count_of(shape.batch_of_b) == 1) {
    shape.m *= ir::count_of(shape.batch);
    shape.batch = shape.batch_of_a = shape.batch_of_b = {};
  }
  const simd::Map narrow =
      dtype == OW_DTYPE_FLOAT32 ? nullptr : conversion_for(dtype, OW_DTYPE_FLOAT32);
  return in_parts(request, Products{shape, *isa_type_of(dtype), narrow}, shape.k);
}

Kernel prepare_convolution(const KernelRequest& request) {
  const ow_tensor& weights = request.given[1];
  if (weights.dtype != OW_DTYPE_FLOAT32 || weights.dims[1] == 0) return {};
  const auto groups = static_cast<size_t>(request.given.integer(3));
  const Convolution work = {{request.given, dims_of(weights).subspan(2)},
                            groups,
                            request.given[0].dims[0] * groups,
                            static_cast<size_t>(weights.dims[1]),
                            weights.dims[0] / groups,
                            request.given.has(2)};
  return in_parts(request, work, work.inputs * work.window.taps());
}

}  // namespace opwright::engine
