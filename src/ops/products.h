#pragma once

#include "ops/arguments.h"

namespace opwright::ops {

// As numpy.matmul: each of a batch is m by k times k by n. Throws if the factors do not fit.
struct ProductShape {
  ProductShape(const ow_tensor& a, const ow_tensor& b);

  int64_t m;
  int64_t n;
  int64_t k;
  Dims batch_of_a;
  Dims batch_of_b;
  Dims batch;
};

}  // namespace opwright::ops
