// Operators that read or write single places, which a tensor of indices names.
#include <cmath>
#include <cstring>

#include "ops/define.h"

namespace opwright::ops {
namespace {

// The last axis of the indices holds coordinates on the axes of x behind the `shared` first ones.
struct Coordinates {
  Coordinates(const ow_tensor& tensor, const ow_tensor& given_indices, int64_t shared_axes)
      : x(tensor), indices(given_indices), shared(shared_axes) {
    require_kind(indices, Kind::kInteger, "indices");
    const int64_t last = indices.rank > 0 ? dims_of(indices).back() : kUnknown;
    if (shared_axes < 0 || shared >= indices.rank || last < 0 || last > x.rank - shared_axes ||
        !std::equal(x.dims, x.dims + shared, indices.dims, agree))
      refuse("the indices {} do not suit {}", describe(indices), describe(x));
    depth = last;
  }

  Type picked() const {
    Type type = {x.dtype, {indices.dims, indices.dims + indices.rank - 1}};
    type.dims.insert(type.dims.end(), x.dims + shared + depth, x.dims + x.rank);
    return type;
  }

  // Calls visit(place among the picked, place in x, elements) for each slice.
  template <typename Visit>
  void for_each(Visit visit) const {
    const size_t inner = count_of(dims_of(x).subspan(shared + depth));
    const size_t count = count_of(dims_of(indices).first(indices.rank - 1));
    for (size_t i = 0; i < count; ++i) {
      size_t place = i / (count / count_of(dims_of(x).first(shared)));
      for (size_t axis = 0; axis < depth; ++axis) {
        const size_t length = x.dims[shared + axis];
        place = place * length + index_at(indices, i * depth + axis, length);
      }
      visit(i * inner, place * inner, inner);
    }
  }

  const ow_tensor& x;
  const ow_tensor& indices;
  size_t shared;
  size_t depth;
};

Definition gather_slices() {
  const auto reference = [](const Arguments& given) {
    const size_t width = width_of(given[0].dtype);
    Coordinates(given[0], given[1], given.integer(0))
        .for_each([&](size_t to, size_t from, size_t count) {
          std::memcpy(static_cast<char*>(given.output().data) + to * width,
                      static_cast<char*>(given[0].data) + from * width, count * width);
        });
  };
  return {.name = "GatherSlices",
          .inputs = {{"x"}, {"indices"}},
          .attributes = {optional<0>("shared_axes")},
          .infer =
              [](const Arguments& given) {
                return Types{Coordinates(given[0], given[1], given.integer(0)).picked()};
              },
          .reference = reference};
}

enum Reduction { kReplace, kAdd, kMultiply, kLargest, kSmallest };

Reduction reduction_of(const Arguments& given) {
  return static_cast<Reduction>(given.choice(0, {"none", "add", "mul", "max", "min"}));
}

template <typename Number>
Number combined(Reduction reduction, Number old, Number fresh) {
  if (reduction == kAdd) return old + fresh;
  if (reduction == kMultiply) return product_of(old, fresh);
  if (std::isnan(static_cast<double>(fresh))) return fresh;
  return reduction == kLargest ? std::max(old, fresh) : std::min(old, fresh);
}

void update(Reduction reduction, const ow_tensor& y, size_t to, const ow_tensor& updates,
            size_t from) {
  if (reduction == kReplace) return copy_element(y, to, updates, from);
  if (kind_of(y.dtype) == Kind::kReal)
    return store(y, to, combined(reduction, real_at(y, to), real_at(updates, from)));
  store(y, to, combined(reduction, whole_at(y, to), whole_at(updates, from)));
}

Definition scatter_slices() {
  const auto infer = [](const Arguments& given) -> Types {
    reduction_of(given);
    require_type(given[2], Coordinates(given[0], given[1], 0).picked(), "the updates' type");
    return {given.type(0)};
  };
  const auto reference = [](const Arguments& given) {
    const Reduction reduction = reduction_of(given);
    gather(given[0], given.output().data);
    Coordinates(given[0], given[1], 0).for_each([&](size_t from, size_t to, size_t count) {
      for (size_t i = 0; i < count; ++i)
        update(reduction, given.output(), to + i, given[2], from + i);
    });
  };
  return {.name = "ScatterSlices",
          .inputs = {promoted("x"), {"indices"}, promoted("updates")},
          .attributes = {optional_text("reduction", "none")},
          .infer = infer,
          .reference = reference};
}

// The reverse of GatherElements. The indices may cover only a corner of x.
Definition scatter_elements() {
  const auto infer = [](const Arguments& given) -> Types {
    const ow_tensor& x = given[0];
    reduction_of(given);
    require_kind(given[1], Kind::kInteger, "indices");
    require_type(given[2], {x.dtype, given.type(1).dims}, "the updates' type");
    const size_t along = axis_in(given.integer(1), x.rank);
    for (size_t axis = 0; axis < x.rank; ++axis) {
      if (given[1].rank != x.rank ||
          (axis != along && x.dims[axis] != kUnknown && given[1].dims[axis] > x.dims[axis]))
        refuse("the indices {} do not fit in {}", describe(given[1]), describe(x));
    }
    return {given.type(0)};
  };
  const auto reference = [](const Arguments& given) {
    const ow_tensor& y = given.output();
    const ow_tensor& indices = given[1];
    const Reduction reduction = reduction_of(given);
    const size_t along = axis_in(given.integer(1), y.rank);
    const Dims strides = broadcast_strides(dims_of(y), y.rank);
    gather(given[0], y.data);
    for (size_t i = 0, count = size_of(indices); i < count; ++i) {
      size_t to = 0;
      for (size_t axis = y.rank, rest = i; axis-- > 0; rest /= indices.dims[axis])
        to += strides[axis] *
              (axis == along ? index_at(indices, i, y.dims[axis]) : rest % indices.dims[axis]);
      update(reduction, y, to, given[2], i);
    }
  };
  return {.name = "ScatterElements",
          .inputs = {promoted("x"), {"indices"}, promoted("updates")},
          .attributes = {optional_text("reduction", "none"), optional<0>("axis")},
          .infer = infer,
          .reference = reference};
}

}  // namespace

void add_coordinates(ir::Registry& registry) {
  for (const auto make : {gather_slices, scatter_slices, scatter_elements})
    define(registry, make());
}

}  // namespace opwright::ops
