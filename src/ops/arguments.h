// What the built-in operators' inference, references and kernels read of a call.
#pragma once

#include "base/elements.h"
#include "base/error.h"
#include "base/tensor.h"
#include "ir/graph.h"

namespace opwright::ops {

using ir::count_of;
using ir::Dims;
using ir::kUnknown;
using ir::Type;

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> text, Args... args) {
  fail(OW_INVALID_ARGUMENT, text, std::move(args)...);
}

// Inputs and attributes go by their place in the definition.
struct Arguments {
  const ow_call& call;

  bool has(size_t port) const { return call.inputs[port].count > 0; }
  const ow_tensor& operator[](size_t port) const { return *call.inputs[port].tensors; }
  std::span<const ow_tensor> list(size_t port) const { return span_of(call.inputs[port]); }
  Type type(size_t port) const { return Type::of((*this)[port]); }
  const ow_tensor& output(size_t port = 0) const { return *call.outputs[port].tensors; }

  int64_t integer(size_t index) const { return *elements<int64_t>(index).data(); }
  double real(size_t index) const { return *elements<double>(index).data(); }
  bool flag(size_t index) const { return *elements<uint8_t>(index).data() != 0; }
  std::span<const int64_t> integers(size_t index) const { return elements<int64_t>(index); }
  std::string_view text(size_t index) const {
    return {elements<char>(index).data(), call.attributes[index].count};
  }
  // The place of an attribute's text among the choices. Throws if it is none of them.
  size_t choice(size_t index, std::initializer_list<std::string_view> choices) const;
  const ir::Graph& graph(size_t index) const { return *elements<ir::Graph>(index).data(); }

 private:
  template <typename T>
  std::span<const T> elements(size_t index) const {
    return {static_cast<const T*>(call.attributes[index].data), call.attributes[index].count};
  }
};

inline size_t size_of(const ow_tensor& tensor) { return count_of(dims_of(tensor)); }
inline bool agree(int64_t a, int64_t b) { return a == b || a == kUnknown || b == kUnknown; }

// A negative one counts from the end. Throws if there is none.
size_t axis_in(int64_t axis, size_t rank);
// For each axis, whether it is listed.
std::vector<bool> axes_in(std::span<const int64_t> axes, size_t rank);

// The place that an index names, of which a negative one counts from the end. Throws if none.
size_t index_at(const ow_tensor& indices, size_t place, size_t length);

inline double product_of(double a, double b) { return a * b; }
// Its low 64 bits, which are all that an element keeps. The whole of it could overflow.
inline Whole product_of(Whole a, Whole b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}

// Of two elements. NaN is above all else.
bool is_above(const ow_tensor& x, size_t a, size_t b);

void require_type(const ow_tensor& tensor, const Type& wanted, const char* role);
void require_kind(const ow_tensor& tensor, Kind kind, const char* role);

// A dense tensor as three axes, of which the middle one is given.
struct AroundAxis {
  AroundAxis(const ow_tensor& tensor, int64_t axis);

  size_t at(size_t before, size_t along, size_t behind) const {
    return (before * length + along) * inner + behind;
  }
  // Calls visit(before, behind) for each line along the axis.
  template <typename Visit>
  void for_each_line(Visit visit) const {
    for (size_t line = 0; line < outer * inner; ++line) visit(line / inner, line % inner);
  }

  size_t outer;
  size_t length;
  size_t inner;
};

// As NumPy does. Throws if they do not go together.
Dims broadcast(std::span<const int64_t> a, std::span<const int64_t> b);
// In elements, for reading a dense tensor of `dims` as one of a rank that is no lower.
Dims broadcast_strides(std::span<const int64_t> dims, size_t rank);
// The index in a dense tensor of `dims` that is read for `index` in one of the `wider` shape.
size_t broadcast_index(std::span<const int64_t> dims, std::span<const int64_t> wider, size_t index);

}  // namespace opwright::ops
