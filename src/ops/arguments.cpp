#include "ops/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace opwright::ops {

size_t Arguments::choice(size_t index, std::initializer_list<std::string_view> choices) const {
  const auto* found = std::ranges::find(choices, text(index));
  if (found == choices.end())
    refuse("'{}' is none of {}", text(index), fmt::format("{}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

size_t axis_in(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count)
    refuse("there is no axis {} in a tensor of rank {}", axis, rank);
  return axis < 0 ? axis + count : axis;
}

std::vector<bool> axes_in(std::span<const int64_t> axes, size_t rank) {
  std::vector<bool> are_listed(rank);
  for (const int64_t axis : axes) {
    if (are_listed[axis_in(axis, rank)]) refuse("the axis {} is given twice", axis);
    are_listed[axis_in(axis, rank)] = true;
  }
  return are_listed;
}

size_t index_at(const ow_tensor& indices, size_t place, size_t length) {
  const Whole index = whole_at(indices, place);
  const Whole size = length;
  if (index < -size || index >= size)
    refuse("the index {} is outside an axis of size {}", static_cast<int64_t>(index), length);
  return static_cast<size_t>(index < 0 ? index + size : index);
}

bool is_above(const ow_tensor& x, size_t a, size_t b) {
  if (kind_of(x.dtype) != Kind::kReal) return whole_at(x, a) > whole_at(x, b);
  return !std::isnan(real_at(x, b)) && !(real_at(x, a) <= real_at(x, b));
}

void require_type(const ow_tensor& tensor, const Type& wanted, const char* role) {
  if (!wanted.agrees_with(Type::of(tensor)))
    refuse("{} is {}, but must be {}", role, describe(tensor), describe(wanted));
}

void require_kind(const ow_tensor& tensor, Kind kind, const char* role) {
  if (kind_of(tensor.dtype) == kind) return;
  refuse("{} is {}, but takes {}; cast it first", role, describe(tensor),
         kind == Kind::kReal   ? "reals"
         : kind == Kind::kBool ? "bool"
                               : "integers");
}

AroundAxis::AroundAxis(const ow_tensor& tensor, int64_t axis) {
  const size_t middle = axis_in(axis, tensor.rank);
  outer = count_of(dims_of(tensor).first(middle));
  length = tensor.dims[middle];
  inner = count_of(dims_of(tensor).subspan(middle + 1));
}

Dims broadcast(std::span<const int64_t> a, std::span<const int64_t> b) {
  const auto [shorter, longer] = a.size() < b.size() ? std::pair(a, b) : std::pair(b, a);
  Dims dims(longer.begin(), longer.end());
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = dims[longer.size() - shorter.size() + i];
    if (shorter[i] == 1) continue;
    if (size != 1 && !agree(size, shorter[i]))
      refuse("the shapes {} and {} do not broadcast", describe_dims(a), describe_dims(b));
    if (size == 1 || size == kUnknown) size = shorter[i];
  }
  return dims;
}

Dims broadcast_strides(std::span<const int64_t> dims, size_t rank) {
  Dims strides(rank);
  uint64_t stride = 1;
  for (size_t back = 1; back <= dims.size(); ++back) {
    const int64_t size = dims[dims.size() - back];
    strides[rank - back] = size == 1 ? 0 : static_cast<int64_t>(stride);
    stride *= size;
  }
  return strides;
}

size_t broadcast_index(std::span<const int64_t> dims, std::span<const int64_t> wider,
                       size_t index) {
  size_t found = 0;
  for (size_t back = 1, stride = 1; back <= dims.size(); ++back) {
    const size_t size = dims[dims.size() - back];
    if (size != 1) found += index % size * stride;
    index /= wider[wider.size() - back];
    stride *= size;
  }
  return found;
}

}  // namespace opwright::ops
