#include "ops/products.h"

#include "ops/define.h"

namespace opwright::ops {
namespace {

Dims batch_of(const ow_tensor& factor) {
  return {factor.dims, factor.dims + std::max(factor.rank, 2U) - 2};
}

Types infer(const Arguments& given) {
  if (given[0].dtype == OW_DTYPE_BOOL) refuse("it takes numbers, not bool; cast first");
  const ProductShape shape(given[0], given[1]);
  Dims dims = shape.batch;
  if (given[0].rank > 1) dims.push_back(shape.m);
  if (given[1].rank > 1) dims.push_back(shape.n);
  return {{given[0].dtype, dims}};
}

void multiply(const Arguments& given) {
  const ProductShape shape(given[0], given[1]);
  const bool is_real = kind_of(given[0].dtype) == Kind::kReal;
  for (size_t i = 0, count = size_of(given.output()); i < count; ++i) {
    const size_t matrix = i / (shape.m * shape.n);
    const size_t row =
        (broadcast_index(shape.batch_of_a, shape.batch, matrix) * shape.m + i / shape.n % shape.m) *
        shape.k;
    const size_t column =
        broadcast_index(shape.batch_of_b, shape.batch, matrix) * shape.k * shape.n + i % shape.n;
    double real = 0;
    uint64_t whole = 0;
    for (int64_t term = 0; term < shape.k; ++term) {
      const size_t place = column + term * shape.n;
      if (is_real) {
        real += real_at(given[0], row + term) * real_at(given[1], place);
      } else {
        whole += static_cast<uint64_t>(whole_at(given[0], row + term)) *
                 static_cast<uint64_t>(whole_at(given[1], place));
      }
    }
    is_real ? store(given.output(), i, real) : store(given.output(), i, Whole{whole});
  }
}

}  // namespace

ProductShape::ProductShape(const ow_tensor& a, const ow_tensor& b)
    : batch_of_a(batch_of(a)), batch_of_b(batch_of(b)) {
  if (a.rank == 0 || b.rank == 0 || !agree(a.dims[a.rank - 1], b.dims[batch_of_b.size()]))
    refuse("{} and {} do not multiply: the columns of the first must be the rows of the second",
           describe(a), describe(b));
  m = a.rank > 1 ? a.dims[a.rank - 2] : 1;
  n = b.rank > 1 ? b.dims[b.rank - 1] : 1;
  k = a.dims[a.rank - 1];
  batch = broadcast(batch_of_a, batch_of_b);
}

void add_products(ir::Registry& registry) {
  define(registry, {.name = "MatMul",
                    .inputs = {promoted("a"), promoted("b")},
                    .infer = infer,
                    .reference = multiply});
}

}  // namespace opwright::ops
