// Needs only C++11.
#pragma once

#include <cstddef>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t axis, int64_t size) {
    if (axis >= dims_.size()) return GRAPH_FAILED;
    dims_[axis] = size;
    return GRAPH_SUCCESS;
  }

  // Zero without dimensions, and -1 where one is unknown.
  int64_t GetShapeSize() const {
    int64_t count = dims_.empty() ? 0 : 1;
    for (const int64_t size : dims_) {
      if (size < 0) return UNKNOWN_DIM;
      count *= size;
    }
    return count;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
