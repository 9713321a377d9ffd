#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Value gelu(const Call& call) {
  return op(call.choice("approximate", {"none", "tanh"}) == 0 ? "Gelu" : "GeluByTanh", {call[0]});
}

Value swish(const Call& call) {
  const double alpha = call.real("alpha", 1);
  return alpha == 1 ? op("Silu", {call[0]}) : call[0] * op("Sigmoid", {call[0] * alpha});
}

Value elu(const Value& x, double alpha) { return where(x < 0, op("Expm1", {x}) * alpha, x); }

Outputs celu(const Call& call) {
  const double alpha = call.real("alpha", 1);
  return maximum(call[0], 0) + minimum(op("Expm1", {call[0] / alpha}) * alpha, 0);
}

Outputs shrink(const Call& call) {
  const Value x = widened(call[0]);
  const double limit = call.real("lambd", 0.5);
  const double bias = call.real("bias", 0);
  return cast(where(x < -limit, x + bias, where(limit < x, x - bias, 0)), call[0].dtype());
}

Value hardmax(const Value& x, int64_t axis) {
  if (ir::count_of(x.dims()) == 0) return x;
  const Value best = unsqueeze(op("ArgMax", {x}, {{"axis", axis}}), {axis});
  return cast(equal(best, along(indices_to(size_of(x, axis)), axis, x.rank())), x.dtype());
}

// Before opset 13, all axes from the given one on count as one.
Outputs along_axis(const Call& call) {
  const Value x = call[0];
  const auto apply = [&](const Value& rows, int64_t axis) {
    return call.node.op == "Hardmax" ? hardmax(rows, axis) : softmax(call.node.op, rows, axis);
  };
  const int64_t axis = x.axis(call.whole("axis", call.opset < 13 ? 1 : -1));
  if (call.opset >= 13 || axis + 1 == x.rank()) return apply(x, axis);
  return reshape(apply(as_matrix(x, axis), 1), shape_of(x));
}

}  // namespace

Translations activation_translations() {
  return {
      {"Gelu", "approximate", [](const Call& call) -> Outputs { return gelu(call); }},
      {"GeGLU", "approximate", [](const Call& call) -> Outputs { return gelu(call) * call[1]; }},
      {"Swish", "alpha", [](const Call& call) -> Outputs { return swish(call); }},
      {"SwiGLU", "alpha", [](const Call& call) -> Outputs { return swish(call) * call[1]; }},
      {"Elu", "alpha",
       [](const Call& call) -> Outputs { return elu(call[0], call.real("alpha", 1)); }},
      {"Selu", "alpha gamma",
       [](const Call& call) -> Outputs {
         return elu(call[0], call.real("alpha", 1.6732632423543772)) *
                call.real("gamma", 1.0507009873554805);
       }},
      {"Celu", "alpha", celu},
      {"LeakyRelu", "alpha",
       [](const Call& call) -> Outputs {
         return maximum(call[0], 0) + minimum(call[0], 0) * call.real("alpha", 0.01);
       }},
      {"PRelu", "",
       [](const Call& call) -> Outputs {
         return maximum(call[0], 0) + minimum(call[0], 0) * call[1];
       }},
      {"ThresholdedRelu", "alpha",
       [](const Call& call) -> Outputs {
         return where(call.real("alpha", 1) < call[0], call[0], 0);
       }},
      {"HardSigmoid", "alpha beta",
       [](const Call& call) -> Outputs {
         return minimum(maximum(call[0] * call.real("alpha", 0.2) + call.real("beta", 0.5), 0), 1);
       }},
      {"Softsign", "",
       [](const Call& call) -> Outputs { return call[0] / (op("Abs", {call[0]}) + 1); }},
      {"Mish", "",
       [](const Call& call) -> Outputs {
         return call[0] * op("Tanh", {op("Softplus", {call[0]})});
       }},
      {"Shrink", "bias lambd", shrink},
      {"Softmax", "axis", along_axis},
      {"LogSoftmax", "axis", along_axis},
      {"Hardmax", "axis", along_axis}};
}

}  // namespace opwright::onnx
