// Elements of a tensor in a regular pattern, and the loops and copies that go through them.
#pragma once

#include "firmware/operation.h"

namespace opwright::firmware {

// It refers to its tensor. Strides and offsets are in elements.
struct Region {
  explicit Region(const Tensor& whole) : Region(whole, whole.dims()) {}
  // All of the tensor, in another shape.
  Region(const Tensor& whole, ir::Dims shape);

  // `count` places of an axis, from `start` on. Throws if one of them does not exist.
  Region cut(size_t axis, int64_t start, int64_t count, int64_t step = 1) const;
  // Throws unless each axis is listed once.
  Region permuted(const ir::Dims& axes) const;
  // As NumPy repeats it. Throws if it cannot.
  Region broadcast(const ir::Dims& wider) const;
  // Without that axis, at its first place.
  Region without(size_t axis) const;

  const Tensor* tensor;
  ir::Dims dims;
  ir::Dims strides;
  int64_t first = 0;
};

// Regions of one shape, as a row that a kernel handles and the loops around it.
struct Rows {
  // The last region is written.
  explicit Rows(const std::vector<Region>& regions);

  // Moves the row into the loops, for a kernel that handles one place.
  void loop_over_row();

  int32_t count = 1;
  std::vector<int32_t> steps;
  std::vector<Argument> arguments;
  ir::Dims loops;

 private:
  ir::Dims widths_;
};

// These have the same shape and type, and do not overlap.
void copy(Operation& operation, const Region& from, const Region& to);
// The output is the region's elements in order. All of the first input needs no copy.
void give(Operation& operation, const Region& region);
// The output has the values of a constant of its type.
void give(Operation& operation, ir::Array values);
// With the one element of `value`, which may be computed at run time.
void fill(Operation& operation, const Tensor& value, const Tensor& output);
// With the number that stands for zero.
void fill_with_zero(Operation& operation, const Tensor& output);

// Throws for types of less than a byte.
int64_t width_of(const Tensor& tensor);
// A negative one counts from the last. Throws if there is none.
size_t axis_of(const Tensor& tensor, int64_t axis);
// The number of elements that the axes from `first` to before `last` span.
int64_t span_of(const Tensor& tensor, size_t first, size_t last = SIZE_MAX);
// The values of a constant, which must be so many.
ir::Dims wholes_of(const Tensor& tensor, int64_t count);
// Axes of size 1 do not count: files state scalars in several ways.
void require_shape(const Tensor& tensor, const ir::Dims& dims);

}  // namespace opwright::firmware
