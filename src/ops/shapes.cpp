// Operators that rearrange a tensor, or make one from sizes.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/define.h"

namespace opwright::ops {
namespace {

void copy_bytes(const Arguments& given) { gather(given[0], given.output().data); }

// The output is the input as read with these strides, from that element on.
void copy_strided(const Arguments& given, const Dims& strides, int64_t first = 0) {
  ow_tensor view = given.output();
  view.data = static_cast<char*>(given[0].data) + first * width_of(view.dtype);
  view.strides = strides.data();
  gather(view, given.output().data);
}

Definition view(const char* name, std::vector<ir::Port> inputs,
                std::vector<ir::Attribute> attributes, Dims (*dims_for)(const Arguments&)) {
  return {.name = name,
          .inputs = std::move(inputs),
          .attributes = std::move(attributes),
          .traits = ir::kView | ir::kMovesElements,
          .infer =
              [dims_for](const Arguments& given) {
                return Types{{given[0].dtype, dims_for(given)}};
              },
          .reference = copy_bytes};
}

Dims fitted(const Arguments& given, Dims dims) {
  const int64_t count = count_of(dims_of(given[0]));
  const auto open = std::ranges::find(dims, kUnknown);
  Dims closed = dims;
  if (open != dims.end()) closed[open - dims.begin()] = 1;
  const int64_t known = std::ranges::any_of(closed, [](int64_t size) { return size < 0; })
                            ? kUnknown
                            : count_of(closed);
  if (known == kUnknown ||
      !(open == dims.end() ? agree(count, known)
                           : known > 0 && (count == kUnknown || count % known == 0)))
    refuse("{} cannot take the shape {}", describe(given[0]), describe_dims(dims));
  if (open != dims.end() && count != kUnknown) *open = count / known;
  return dims;
}

Dims reshaped(const Arguments& given) {
  const Dims dims = integers_in(given[1], "the shape");
  return given[1].data == nullptr ? dims : fitted(given, dims);
}

// `known` has the sizes that are sure before the shape has its values, and -1 for the others.
Dims reshaped_as_in_onnx(const Arguments& given) {
  Dims dims = integers_in(given[1], "the shape");
  const Type known = {given[0].dtype, {given.integers(0).begin(), given.integers(0).end()}};
  if (known.dims.size() != dims.size() ||
      std::ranges::any_of(known.dims, [](int64_t size) { return size < kUnknown; }))
    refuse("{} does not suit a shape of {} sizes", describe(known), dims.size());
  if (given[1].data == nullptr) return known.dims;
  bool copies_unknown = false;
  for (size_t axis = 0; axis < dims.size() && given.flag(1); ++axis) {
    if (dims[axis] != 0) continue;
    dims[axis] = given[0].dims[axis_in(static_cast<int64_t>(axis), given[0].rank)];
    copies_unknown |= dims[axis] == kUnknown;
  }
  if (!copies_unknown || std::ranges::min(dims) < kUnknown) dims = fitted(given, dims);
  if (!known.agrees_with({known.dtype, dims}))
    refuse("the shape {} is not {}", describe_dims(dims), describe_dims(known.dims));
  std::ranges::transform(dims, known.dims, dims.begin(), std::ranges::max);
  return dims;
}

Dims squeezed(const Arguments& given) {
  const std::vector<bool> are_dropped = axes_in(given.integers(0), given[0].rank);
  Dims dims;
  for (size_t axis = 0; axis < given[0].rank; ++axis) {
    if (!are_dropped[axis]) {
      dims.push_back(given[0].dims[axis]);
    } else if (!agree(given[0].dims[axis], 1)) {
      refuse("the axis {} of {} is not of size 1", axis, describe(given[0]));
    }
  }
  return dims;
}

Dims unsqueezed(const Arguments& given) {
  Dims dims;
  const int64_t* next = given[0].dims;
  for (const bool is_new : axes_in(given.integers(0), given[0].rank + given.integers(0).size()))
    dims.push_back(is_new ? 1 : *next++);
  return dims;
}

Definition bit_cast() {
  const auto infer = [](const Arguments& given) -> Types {
    const int32_t dtype = dtype_named(given.text(0));
    if (kind_of(dtype) == Kind::kNone || width_of(dtype) != width_of(given[0].dtype))
      refuse("{} cannot be read as {}", describe(given[0]), given.text(0));
    return {{dtype, given.type(0).dims}};
  };
  return {.name = "BitCast",
          .inputs = {{"x"}},
          .attributes = {required("to", OW_VALUE_TEXT)},
          .traits = ir::kView,
          .infer = infer,
          .reference = copy_bytes};
}

Definition shape() {
  const auto reference = [](const Arguments& given) {
    std::copy_n(given[0].dims, given[0].rank, static_cast<int64_t*>(given.output().data));
  };
  return {.name = "Shape",
          .inputs = {{"x"}},
          .traits = ir::kReadsOnlyShapes,
          .infer =
              [](const Arguments& given) {
                return Types{{OW_DTYPE_INT64, {given[0].rank}}};
              },
          .reference = reference};
}

// With no axes, they are reversed.
Dims permuted(const Dims& values, std::span<const int64_t> axes) {
  if (axes.empty()) return {values.rbegin(), values.rend()};
  axes_in(axes, values.size());
  if (axes.size() != values.size())
    refuse("it is given {} axes for a tensor of rank {}", axes.size(), values.size());
  Dims result;
  for (const int64_t axis : axes) result.push_back(values[axis_in(axis, values.size())]);
  return result;
}

Definition transpose() {
  const auto infer = [](const Arguments& given) {
    return Types{{given[0].dtype, permuted(given.type(0).dims, given.integers(0))}};
  };
  const auto reference = [](const Arguments& given) {
    copy_strided(given,
                 permuted(broadcast_strides(dims_of(given[0]), given[0].rank), given.integers(0)));
  };
  return {.name = "Transpose",
          .inputs = {{"x"}},
          .attributes = {optional_integers("axes")},
          .infer = infer,
          .reference = reference};
}

Definition expand() {
  const auto infer = [](const Arguments& given) {
    const Dims dims = integers_in(given[1], "the shape");
    if (given[1].data != nullptr) bytes_of(given[0].dtype, dims);
    return Types{{given[0].dtype, broadcast(dims_of(given[0]), dims)}};
  };
  const auto reference = [](const Arguments& given) {
    copy_strided(given, broadcast_strides(dims_of(given[0]), given.output().rank));
  };
  return {.name = "Expand",
          .inputs = {{"x"}, shaping("shape")},
          .infer = infer,
          .reference = reference};
}

// The bounds mean what they do in Python.
struct Slice {
  explicit Slice(const Arguments& given)
      : dims(given.type(0).dims), firsts(dims.size()), steps(dims.size(), 1) {
    const Dims starts = integers_in(given[1], "starts");
    const Dims ends = integers_in(given[2], "ends");
    const auto axes = given.integers(0);
    const auto strides = given.integers(1);
    for (const size_t count : {ends.size(), axes.empty() ? ends.size() : axes.size(),
                               strides.empty() ? ends.size() : strides.size()}) {
      if (count != starts.size()) refuse("starts, ends, axes and steps must be equally long");
    }
    axes_in(axes, dims.size());
    for (size_t i = 0; i < starts.size(); ++i) {
      const size_t axis = axis_in(axes.empty() ? static_cast<int64_t>(i) : axes[i], dims.size());
      if (!strides.empty()) steps[axis] = std::clamp<int64_t>(strides[i], -INT64_MAX, INT64_MAX);
      if (steps[axis] == 0) refuse("a step is zero");
      if (given[1].data == nullptr || given[2].data == nullptr) dims[axis] = kUnknown;
      if (dims[axis] != kUnknown) cut(axis, starts[i], ends[i]);
    }
  }

  void cut(size_t axis, int64_t start, int64_t end) {
    const int64_t size = dims[axis];
    const int64_t step = steps[axis];
    const int64_t lowest = step < 0 ? -1 : 0;
    const auto place = [&](int64_t bound) {
      return std::clamp(bound < 0 ? bound + size : bound, lowest, size + lowest);
    };
    firsts[axis] = place(start);
    const int64_t distance = step < 0 ? place(start) - place(end) : place(end) - place(start);
    dims[axis] = distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1;
    if (dims[axis] <= 1) steps[axis] = 1;
  }

  Dims dims;
  Dims firsts;
  Dims steps;
};

Definition slice() {
  const auto reference = [](const Arguments& given) {
    const Slice part(given);
    Dims strides = broadcast_strides(dims_of(given[0]), given[0].rank);
    int64_t first = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      first += part.firsts[axis] * strides[axis];
      strides[axis] *= part.steps[axis];
    }
    copy_strided(given, strides, first);
  };
  return {.name = "Slice",
          .inputs = {{"x"}, shaping("starts"), shaping("ends")},
          .attributes = {optional_integers("axes"), optional_integers("steps")},
          .traits = ir::kMovesElements,
          .infer =
              [](const Arguments& given) {
                return Types{{given[0].dtype, Slice(given).dims}};
              },
          .reference = reference};
}

// Calls move(the part's bytes, the whole's bytes, their number) for each run.
template <typename Move>
void for_each_run(std::span<const ow_tensor> parts, const ow_tensor& whole, int64_t axis,
                  Move move) {
  auto* next = static_cast<char*>(whole.data);
  const AroundAxis all(whole, axis);
  const size_t along = axis_in(axis, whole.rank);
  for (size_t row = 0; row < all.outer; ++row) {
    for (const ow_tensor& part : parts) {
      const size_t bytes = part.dims[along] * all.inner * width_of(whole.dtype);
      if (bytes > 0) move(static_cast<char*>(part.data) + row * bytes, next, bytes);
      next += bytes;
    }
  }
}

Definition concat() {
  const auto infer = [](const Arguments& given) -> Types {
    if (!given.has(0)) refuse("it takes one tensor or more");
    Type whole = given.type(0);
    const size_t axis = axis_in(given.integer(0), whole.dims.size());
    Whole length = 0;
    whole.dims[axis] = kUnknown;
    for (const ow_tensor& part : given.list(0)) {
      if (!whole.agrees_with(Type::of(part)))
        refuse("{} and {} differ outside the axis {}", describe(given[0]), describe(part), axis);
      length =
          length == kUnknown || part.dims[axis] == kUnknown ? kUnknown : length + part.dims[axis];
      for (size_t other = 0; other < part.rank; ++other) {
        if (other != axis) whole.dims[other] = std::max(whole.dims[other], part.dims[other]);
      }
    }
    whole.dims[axis] = static_cast<int64_t>(std::min<Whole>(length, INT64_MAX));
    return {whole};
  };
  const auto reference = [](const Arguments& given) {
    for_each_run(given.list(0), given.output(), given.integer(0),
                 [](char* part, char* whole, size_t bytes) { std::memcpy(whole, part, bytes); });
  };
  return {.name = "Concat",
          .inputs = {promoted("parts", OW_LIST)},
          .attributes = {optional<0>("axis")},
          .traits = ir::kMovesElements,
          .infer = infer,
          .reference = reference};
}

Definition split() {
  const auto infer = [](const Arguments& given) {
    const size_t axis = axis_in(given.integer(1), given[0].rank);
    Types parts;
    Whole total = 0;
    for (const int64_t size : given.integers(0)) {
      if (size < 0) refuse("a size is {}", size);
      total += parts.emplace_back(given.type(0)).dims[axis] = size;
    }
    if (parts.empty() || (given[0].dims[axis] != kUnknown && total != given[0].dims[axis]))
      refuse("the sizes {} do not add up to the axis {} of {}", describe_dims(given.integers(0)),
             axis, describe(given[0]));
    return parts;
  };
  const auto reference = [](const Arguments& given) {
    for_each_run(span_of(given.call.outputs[0]), given[0], given.integer(1),
                 [](char* part, char* whole, size_t bytes) { std::memcpy(part, whole, bytes); });
  };
  return {.name = "Split",
          .inputs = {{"x"}},
          .attributes = {required("sizes", OW_VALUE_INTS), optional<0>("axis")},
          .outputs = {{"parts", OW_LIST}},
          .traits = ir::kMovesElements,
          .infer = infer,
          .reference = reference};
}

int64_t length_of_range(const Arguments& given) {
  constexpr double kLongest = 1e18;
  const double step = real_at(given[2], 0);
  const double steps = std::ceil((real_at(given[1], 0) - real_at(given[0], 0)) / step);
  if (!(std::abs(steps) < kLongest)) refuse("the step is zero, or the range has no end");
  if (kind_of(given[0].dtype) == Kind::kReal) return static_cast<int64_t>(std::max(steps, 0.0));
  // A double would round large integers.
  const Whole sign = step < 0 ? -1 : 1;
  const Whole distance = sign * (whole_at(given[1], 0) - whole_at(given[0], 0));
  return distance <= 0 ? 0
                       : static_cast<int64_t>((distance - 1) / (sign * whole_at(given[2], 0)) + 1);
}

Definition range() {
  std::vector<ir::Port> bounds = {promoted("start"), promoted("end"), promoted("step")};
  for (ir::Port& port : bounds) port.flags = OW_PORT_INFERENCE_READS;
  const auto infer = [](const Arguments& given) -> Types {
    bool is_known = true;
    for (size_t port = 0; port < 3; ++port) {
      if (count_of(dims_of(given[port])) != 1)
        refuse("it takes single numbers, not {}", describe(given[port]));
      is_known = is_known && given[port].data != nullptr;
    }
    if (!is_known) return {{given[0].dtype, {kUnknown}}};
    return {{given[0].dtype, {length_of_range(given)}}};
  };
  const auto reference = [](const Arguments& given) {
    for (size_t i = 0, count = size_of(given.output()); i < count; ++i) {
      if (kind_of(given[0].dtype) == Kind::kReal) {
        store(given.output(), i,
              real_at(given[0], 0) + static_cast<double>(i) * real_at(given[2], 0));
      } else {
        store(given.output(), i, whole_at(given[0], 0) + i * whole_at(given[2], 0));
      }
    }
  };
  return {.name = "Range", .inputs = bounds, .infer = infer, .reference = reference};
}

}  // namespace

void add_shapes(ir::Registry& registry) {
  define(registry,
         view("Identity", {{"x"}}, {}, [](const Arguments& given) { return given.type(0).dims; }));
  define(registry, view("Reshape", {{"x"}, shaping("shape")}, {}, reshaped));
  define(registry, view("Squeeze", {{"x"}}, {required("axes", OW_VALUE_INTS)}, squeezed));
  define(registry, view("Unsqueeze", {{"x"}}, {required("axes", OW_VALUE_INTS)}, unsqueezed));
  for (const auto make : {shape, transpose, expand, slice, concat, split, range})
    define(registry, make());
}

void add_rare_shapes(ir::Registry& registry) {
  define(registry, view("ReshapeTo", {{"x"}, shaping("shape")},
                        {required("known", OW_VALUE_INTS), optional<false>("zero_copies")},
                        reshaped_as_in_onnx));
  define(registry, bit_cast());
}

}  // namespace opwright::ops
