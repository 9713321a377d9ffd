// MatMul, on the GEMM that packs both factors as it goes.
#include "ops/products.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/block_routines.h"
#include "engine/kernels.h"
#include "simd/gemm.h"

namespace opwright::engine {
namespace {

using isa::Matrix;

constexpr size_t kPartRows = 8 * simd::kGemmBlockRows;
constexpr size_t kPartColumns = simd::kGemmBlockColumns;

void multiply(const isa::Product& product) {
  thread_local const auto scratch = std::make_unique<simd::GemmScratch>();
  simd::gemm(simd::routines().gemm, product, *scratch);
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
    float* wide = narrow != nullptr ? scratch_floats(rows * columns) : nullptr;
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
  const Products products = {shape, *isa_type_of(dtype), narrow};
  const uint64_t cost = ops::size_of(request.tensors.back()) * shape.k / kProductsForACost +
                        ops::size_of(request.given[1]);
  const auto run = [products, parts = products.parts(),
                    threads = request.threads_for(cost)](void* const* data) {
    parallel_for(threads, parts, [&](size_t part) { products.run_part(data, part); });
  };
  return {run, cost};
}

}  // namespace opwright::engine
