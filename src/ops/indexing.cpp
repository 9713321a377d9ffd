// Operators that go by indices, or find them. A negative index counts from the end.
#include <cstring>

#include "ops/define.h"

namespace opwright::ops {
namespace {

Type gathered(const Arguments& given) {
  require_kind(given[1], Kind::kInteger, "indices");
  Type type = given.type(0);
  const auto place =
      type.dims.erase(type.dims.begin() + axis_in(given.integer(0), type.dims.size()));
  type.dims.insert(place, given[1].dims, given[1].dims + given[1].rank);
  return type;
}

// As numpy.take.
Definition take() {
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(0));
    const size_t width = width_of(given[0].dtype);
    auto* next = static_cast<char*>(given.output().data);
    for (size_t row = 0, count = size_of(given[1]); row < x.outer; ++row) {
      for (size_t i = 0; i < count; ++i, next += x.inner * width)
        std::memcpy(next,
                    static_cast<char*>(given[0].data) +
                        x.at(row, index_at(given[1], i, x.length), 0) * width,
                    x.inner * width);
    }
  };
  return {.name = "Gather",
          .inputs = {{"x"}, {"indices"}},
          .attributes = {optional<0>("axis")},
          .traits = ir::kMovesElements,
          .infer = [](const Arguments& given) { return Types{gathered(given)}; },
          .reference = reference};
}

// As numpy.take_along_axis.
Definition take_along() {
  const auto infer = [](const Arguments& given) -> Types {
    require_kind(given[1], Kind::kInteger, "indices");
    Type free = given.type(0);
    free.dims[axis_in(given.integer(0), free.dims.size())] = kUnknown;
    const Type result = {free.dtype, given.type(1).dims};
    if (!free.agrees_with(result))
      refuse("{} and its indices {} differ outside the axis", describe(given[0]),
             describe(given[1]));
    return {result};
  };
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(0));
    const AroundAxis y(given[1], given.integer(0));
    y.for_each_line([&](size_t before, size_t behind) {
      for (size_t i = 0; i < y.length; ++i) {
        const size_t place = y.at(before, i, behind);
        copy_element(given.output(), place, given[0],
                     x.at(before, index_at(given[1], place, x.length), behind));
      }
    });
  };
  return {.name = "GatherElements",
          .inputs = {{"x"}, {"indices"}},
          .attributes = {optional<0>("axis")},
          .infer = infer,
          .reference = reference};
}

// The reverse of Gather: x, with the updates put, or added, where it would have read them.
Definition put() {
  const auto infer = [](const Arguments& given) -> Types {
    if (!gathered(given).agrees_with(given.type(2)))
      refuse("the updates are {}, but must be {}", describe(given[2]), describe(gathered(given)));
    return {given.type(0)};
  };
  const auto reference = [](const Arguments& given) {
    const ow_tensor& y = given.output();
    const AroundAxis x(y, given.integer(0));
    const bool is_real = kind_of(y.dtype) == Kind::kReal;
    gather(given[0], y.data);
    for (size_t row = 0, count = size_of(given[1]), from = 0; row < x.outer * count; ++row) {
      const size_t first = x.at(row / count, index_at(given[1], row % count, x.length), 0);
      for (size_t to = first; to < first + x.inner; ++to, ++from) {
        if (!given.flag(1)) {
          copy_element(y, to, given[2], from);
        } else if (is_real) {
          store(y, to, real_at(y, to) + real_at(given[2], from));
        } else {
          store(y, to, whole_at(y, to) + whole_at(given[2], from));
        }
      }
    }
  };
  return {.name = "Scatter",
          .inputs = {promoted("x"), {"indices"}, promoted("updates")},
          .attributes = {optional<0>("axis"), optional<false>("add")},
          .infer = infer,
          .reference = reference};
}

// A row of indices for each axis.
Definition non_zero() {
  const auto infer = [](const Arguments& given) -> Types {
    int64_t found = given[0].data == nullptr ? kUnknown : 0;
    for (size_t i = 0, count = found == kUnknown ? 0 : size_of(given[0]); i < count; ++i)
      found += real_at(given[0], i) != 0 ? 1 : 0;
    return {{OW_DTYPE_INT64, {given[0].rank, found}}};
  };
  const auto reference = [](const Arguments& given) {
    const ow_tensor& x = given[0];
    const size_t found = given.output().dims[1];
    for (size_t i = 0, column = 0, count = size_of(x); i < count && column < found; ++i) {
      if (real_at(x, i) == 0) continue;
      for (size_t axis = x.rank, rest = i; axis-- > 0; rest /= x.dims[axis])
        store(given.output(), axis * found + column, Whole{rest % x.dims[axis]});
      ++column;
    }
  };
  return {.name = "NonZero", .inputs = {shaping("x")}, .infer = infer, .reference = reference};
}

}  // namespace

void add_indexing(ir::Registry& registry) {
  for (const auto make : {take, take_along, put, non_zero}) define(registry, make());
}

}  // namespace opwright::ops
