// Sizes and copies of tensors that are given by pointer, shape and strides.
#pragma once

#include <span>
#include <string>

#include "opwright/operators.h"

namespace opwright {

inline std::span<const int64_t> dims_of(const ow_tensor& tensor) {
  return {tensor.dims, tensor.rank};
}

inline std::span<const ow_tensor> span_of(const ow_tensors& list) {
  return {list.tensors, list.count};
}

// Its own for a format such as FRACTAL_NZ, if it has one; else its shape.
std::span<const int64_t> stored_dims_of(const ow_tensor& tensor);

// What a dense tensor takes. Throws on a negative size, and on one that no memory could hold.
size_t bytes_of(int32_t dtype, std::span<const int64_t> dims);
inline size_t bytes_of(const ow_tensor& tensor) {
  return bytes_of(tensor.dtype, stored_dims_of(tensor));
}

// Throws, with the names that exist, if there is none.
int32_t dtype_named(std::string_view name);

bool is_dense(const ow_tensor& tensor);

// Between a tensor and dense memory.
void gather(const ow_tensor& from, void* to);
void scatter(const void* from, const ow_tensor& to);
bool has_values(const ow_tensor& tensor, const void* dense);

// As "[2, 3]", and as "float32[2, 3]".
std::string describe_dims(std::span<const int64_t> dims);
std::string describe(const ow_tensor& tensor);

}  // namespace opwright
