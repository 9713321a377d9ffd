// The built-in operators as functions and overloads. docs/graph-operators.md says what they do.
#pragma once

#include "opwright/cpp/builder.h"

namespace ow {
namespace ops {
namespace detail {

inline GraphBuilder builder_of(const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    if (!input.values.empty()) return input.values[0].builder();
  }
  throw Error(OW_INVALID_ARGUMENT, "an operator needs a value of a graph among its inputs");
}

inline std::vector<Value> built_in(const char* name, const std::vector<Input>& inputs,
                                   const Attributes& attributes = {}) {
  return builder_of(inputs).op(name, inputs, attributes, {{}, {}, true});
}

}  // namespace detail

#define OW_UNARY(function, Name) \
  inline Value function(const Value& x) { return detail::built_in(#Name, {x})[0]; }
OW_UNARY(neg, Neg)
OW_UNARY(abs, Abs)
OW_UNARY(relu, Relu)
OW_UNARY(exp, Exp)
OW_UNARY(log, Log)
OW_UNARY(sqrt, Sqrt)
OW_UNARY(sin, Sin)
OW_UNARY(cos, Cos)
OW_UNARY(tanh, Tanh)
OW_UNARY(erf, Erf)
OW_UNARY(floor, Floor)
OW_UNARY(ceil, Ceil)
OW_UNARY(sigmoid, Sigmoid)
OW_UNARY(silu, Silu)
OW_UNARY(gelu, Gelu)
OW_UNARY(logical_not, Not)
OW_UNARY(identity, Identity)
OW_UNARY(shape, Shape)
OW_UNARY(nonzero, NonZero)
#undef OW_UNARY

#define OW_BINARY(function, Name)                         \
  inline Value function(const Input& a, const Input& b) { \
    return detail::built_in(#Name, {a, b})[0];            \
  }
OW_BINARY(add, Add)
OW_BINARY(sub, Sub)
OW_BINARY(mul, Mul)
OW_BINARY(div, Div)
OW_BINARY(floor_div, FloorDiv)
OW_BINARY(mod, Mod)
OW_BINARY(pow, Pow)
OW_BINARY(maximum, Max)
OW_BINARY(minimum, Min)
OW_BINARY(equal, Equal)
OW_BINARY(not_equal, NotEqual)
OW_BINARY(less, Less)
OW_BINARY(less_equal, LessOrEqual)
OW_BINARY(greater, Greater)
OW_BINARY(greater_equal, GreaterOrEqual)
OW_BINARY(logical_and, And)
OW_BINARY(logical_or, Or)
OW_BINARY(matmul, MatMul)
#undef OW_BINARY

#define OW_REDUCTION(function, Name)                                                     \
  inline Value function(const Value& x, const Shape& axes = {}, bool keepdims = false) { \
    return detail::built_in(#Name, {x}, {{"axes", axes}, {"keepdims", keepdims}})[0];    \
  }
OW_REDUCTION(reduce_sum, ReduceSum)
OW_REDUCTION(reduce_mean, ReduceMean)
OW_REDUCTION(reduce_max, ReduceMax)
OW_REDUCTION(reduce_min, ReduceMin)
#undef OW_REDUCTION

// Sizes that are fixed, or a list that the graph computes.
class Sizes {
 public:
  Sizes(std::initializer_list<int64_t> sizes) : fixed_(sizes) {}
  Sizes(Shape sizes) : fixed_(std::move(sizes)) {}
  Sizes(const Value& sizes) : computed_(sizes) {}

  Value beside(const Value& other) const {
    return computed_ ? *computed_ : other.builder().constant(Tensor(fixed_));
  }

 private:
  Shape fixed_;
  std::optional<Value> computed_;
};

struct Window {
  Attributes with(const char* name, const Attribute& value) const {
    return {{"strides", strides}, {"pads", pads}, {"dilations", dilations}, {name, value}};
  }

  Shape strides{};
  Shape pads{};
  Shape dilations{};
};

inline Value cast(const Value& x, int32_t dtype) {
  return detail::built_in("Cast", {x}, {{"to", ow_dtype_name(dtype)}})[0];
}
inline Value where(const Value& condition, const Input& a, const Input& b) {
  return detail::built_in("Where", {condition, a, b})[0];
}

inline Value reshape(const Value& x, const Sizes& shape) {
  return detail::built_in("Reshape", {x, shape.beside(x)})[0];
}
inline Value expand(const Value& x, const Sizes& shape) {
  return detail::built_in("Expand", {x, shape.beside(x)})[0];
}
inline Value squeeze(const Value& x, const Shape& axes) {
  return detail::built_in("Squeeze", {x}, {{"axes", axes}})[0];
}
inline Value unsqueeze(const Value& x, const Shape& axes) {
  return detail::built_in("Unsqueeze", {x}, {{"axes", axes}})[0];
}
inline Value transpose(const Value& x, const Shape& axes = {}) {
  return detail::built_in("Transpose", {x}, {{"axes", axes}})[0];
}
inline Value slice(const Value& x, const Sizes& starts, const Sizes& ends, const Shape& axes = {},
                   const Shape& steps = {}) {
  return detail::built_in("Slice", {x, starts.beside(x), ends.beside(x)},
                          {{"axes", axes}, {"steps", steps}})[0];
}
inline Value concat(const std::vector<Value>& parts, int64_t axis = 0) {
  return detail::built_in("Concat", {parts}, {{"axis", axis}})[0];
}
inline std::vector<Value> split(const Value& x, const Shape& sizes, int64_t axis = 0) {
  return detail::built_in("Split", {x}, {{"sizes", sizes}, {"axis", axis}});
}
inline Value arange(const Input& start, const Input& end, const Input& step = 1) {
  return detail::built_in("Range", {start, end, step})[0];
}

inline Value gather(const Value& x, const Input& indices, int64_t axis = 0) {
  return detail::built_in("Gather", {x, indices}, {{"axis", axis}})[0];
}
inline Value gather_elements(const Value& x, const Value& indices, int64_t axis = 0) {
  return detail::built_in("GatherElements", {x, indices}, {{"axis", axis}})[0];
}
inline Value scatter(const Value& x, const Input& indices, const Value& updates, int64_t axis = 0,
                     bool add = false) {
  return detail::built_in("Scatter", {x, indices, updates}, {{"axis", axis}, {"add", add}})[0];
}

inline Value argmax(const Value& x, int64_t axis = -1) {
  return detail::built_in("ArgMax", {x}, {{"axis", axis}})[0];
}
inline Value cumsum(const Value& x, int64_t axis = -1) {
  return detail::built_in("CumSum", {x}, {{"axis", axis}})[0];
}
inline Value softmax(const Value& x, int64_t axis = -1) {
  return detail::built_in("Softmax", {x}, {{"axis", axis}})[0];
}
// The values and their indices.
inline std::pair<Value, Value> top_k(const Value& x, int64_t k, int64_t axis = -1) {
  const std::vector<Value> outputs = detail::built_in("TopK", {x}, {{"k", k}, {"axis", axis}});
  return {outputs[0], outputs[1]};
}

inline Value layer_norm(const Value& x, const Input& gain = {}, const Input& bias = {},
                        double epsilon = 1e-5) {
  return detail::built_in("LayerNorm", {x, gain, bias}, {{"epsilon", epsilon}})[0];
}
inline Value rms_norm(const Value& x, const Input& gain = {}, const Input& bias = {},
                      double epsilon = 1e-5) {
  return detail::built_in("RmsNorm", {x, gain, bias}, {{"epsilon", epsilon}})[0];
}
inline Value batch_norm(const Value& x, const Value& gain, const Value& bias, const Value& mean,
                        const Value& variance, double epsilon = 1e-5) {
  return detail::built_in("BatchNorm", {x, gain, bias, mean, variance}, {{"epsilon", epsilon}})[0];
}

inline Value conv(const Value& x, const Value& weights, const Input& bias = {},
                  const Window& window = {}, int64_t groups = 1) {
  return detail::built_in("Conv", {x, weights, bias}, window.with("groups", groups))[0];
}
inline Value max_pool(const Value& x, const Shape& size, const Window& window = {}) {
  return detail::built_in("MaxPool", {x}, window.with("size", size))[0];
}
inline Value average_pool(const Value& x, const Shape& size, const Window& window = {}) {
  return detail::built_in("AveragePool", {x}, window.with("size", size))[0];
}

inline std::vector<Value> if_else(const Value& condition, const Graph& then_branch,
                                  const Graph& else_branch, const std::vector<Value>& inputs = {}) {
  return detail::built_in("If", {condition, inputs},
                          {{"then_branch", then_branch}, {"else_branch", else_branch}});
}
inline std::vector<Value> while_loop(const Graph& condition, const Graph& body,
                                     const std::vector<Value>& inputs) {
  return detail::built_in("While", {inputs}, {{"condition", condition}, {"body", body}});
}

}  // namespace ops

#define OW_OVERLOAD(symbol, function) \
  inline Value operator symbol(const Input& a, const Input& b) { return ops::function(a, b); }
OW_OVERLOAD(+, add)
OW_OVERLOAD(-, sub)
OW_OVERLOAD(*, mul)
OW_OVERLOAD(/, div)
OW_OVERLOAD(%, mod)
OW_OVERLOAD(==, equal)
OW_OVERLOAD(!=, not_equal)
OW_OVERLOAD(<, less)
OW_OVERLOAD(<=, less_equal)
OW_OVERLOAD(>, greater)
OW_OVERLOAD(>=, greater_equal)
OW_OVERLOAD(&, logical_and)
OW_OVERLOAD(|, logical_or)
#undef OW_OVERLOAD

inline Value operator-(const Value& x) { return ops::neg(x); }
inline Value operator~(const Value& x) { return ops::logical_not(x); }

}  // namespace ow
