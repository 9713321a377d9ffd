// The types of a graph's values, and dense arrays of them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "opwright/operators.h"

namespace opwright::ir {

using Dims = std::vector<int64_t>;

// A size that is known only at run time.
inline constexpr int64_t kUnknown = -1;

// kUnknown if any size is, and none is zero. Throws if no memory could hold so many.
int64_t count_of(std::span<const int64_t> dims);

// An integer q stands for scale * (q - zero_point). There is one of each, or one for each index
// along the axis.
struct Quantisation {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int32_t axis = 0;

  bool operator==(const Quantisation&) const = default;
};

struct Type {
  int32_t dtype = OW_DTYPE_UNDEFINED;
  Dims dims;
  std::shared_ptr<const Quantisation> quantisation;  // null for plain numbers

  static Type of(const ow_tensor& tensor) {
    return {tensor.dtype, {tensor.dims, tensor.dims + tensor.rank}};
  }

  bool is_static() const;
  size_t bytes() const;
  // Whether one tensor could have both types.
  bool agrees_with(const Type& other) const;
  // It points into this. Null data is a value that does not exist yet.
  ow_tensor view(const void* data) const;
  bool is_quantised_like(const Type& other) const;
  // Of the elements as they are stored, whatever they stand for.
  bool operator==(const Type& other) const { return dtype == other.dtype && dims == other.dims; }
};

// As "float32[2, -1]".
std::string describe(const Type& type);

// Copies share the elements.
struct Array {
  Type type;
  std::shared_ptr<void> data;  // null where there are no values yet

  // On the heap, with values that are not set.
  static Array make(Type type);
  static Array copy_of(const ow_tensor& tensor);
  // A list of int64.
  static Array of_wholes(const Dims& wholes);
  // With no axes.
  static Array of_number(int32_t dtype, double number);

  ow_tensor view() const { return type.view(data.get()); }
  std::string_view contents() const { return {static_cast<const char*>(data.get()), type.bytes()}; }
  // To its elements' size. Those that lie in a model's file need not be.
  bool is_aligned() const;
  // Its elements in order.
  Dims wholes() const;
};

}  // namespace opwright::ir
