#include <algorithm>
#include <cmath>

#include "ops/define.h"

namespace opwright::ops {
namespace {

// By elimination, with the largest pivot of each column.
double determinant_of(std::vector<double> matrix, size_t size) {
  double product = 1;
  for (size_t column = 0; column < size && product != 0; ++column) {
    double* const top = &matrix[column * size];
    double* pivot = top;
    for (double* row = top; row < matrix.data() + matrix.size(); row += size) {
      if (std::abs(row[column]) > std::abs(pivot[column])) pivot = row;
    }
    if (pivot != top) std::swap_ranges(top, top + size, pivot);
    product *= pivot != top ? -top[column] : top[column];
    for (double* row = top + size; row < matrix.data() + matrix.size(); row += size) {
      const double factor = row[column] / top[column];
      for (size_t i = column; i < size; ++i) row[i] -= factor * top[i];
    }
  }
  return product;
}

Definition determinant() {
  const auto infer = [](const Arguments& given) -> Types {
    const ow_tensor& x = given[0];
    require_kind(x, Kind::kReal, "x");
    if (x.rank < 2 || !agree(x.dims[x.rank - 1], x.dims[x.rank - 2]))
      refuse("{} holds no square matrices", describe(x));
    return {{x.dtype, {x.dims, x.dims + x.rank - 2}}};
  };
  const auto reference = [](const Arguments& given) {
    const size_t size = dims_of(given[0]).back();
    std::vector<double> matrix(size * size);
    for (size_t i = 0, next = 0; i < size_of(given.output()); ++i) {
      for (double& element : matrix) element = real_at(given[0], next++);
      store(given.output(), i, determinant_of(matrix, size));
    }
  };
  return {.name = "Determinant", .inputs = {{"x"}}, .infer = infer, .reference = reference};
}

}  // namespace

void add_determinant(ir::Registry& registry) { define(registry, determinant()); }

}  // namespace opwright::ops
