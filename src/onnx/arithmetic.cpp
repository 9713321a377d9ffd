// Elementwise operators, casts, and noise.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Outputs same(const Call& call) { return op(call.node.op, call.tensors()); }

Value folded(const Call& call, std::string_view name) {
  const Values all = call.tensors();
  Value result = all[0];
  for (size_t i = 1; i < all.size(); ++i) result = op(name, {result, all[i]});
  return result;
}

Outputs power(const Call& call) {
  const Value base = call[0];
  if (!is_real(base) && !is_real(call[1]))
    return op("IntegerPow", {base, cast(call[1], base.dtype())});
  const Value wide = base.dtype() == call[1].dtype() ? base : widened(base);
  return cast(op("Pow", {wide, cast(call[1], wide.dtype())}), base.dtype());
}

Outputs clip(const Call& call) {
  Value y = call[0];
  if (const Value low = call.setting(1, "min")) y = maximum(y, cast(low, y.dtype()));
  if (const Value high = call.setting(2, "max")) y = minimum(y, cast(high, y.dtype()));
  return y;
}

Outputs is_infinite(const Call& call) {
  const auto is = [&](const char* flag, double infinity) {
    return equal(call[0], call.flag(flag, true) ? infinity : NAN);
  };
  return op("Or", {is("detect_negative", -INFINITY), is("detect_positive", INFINITY)});
}

Value noise(const Value& shape, bool is_normal, const Dims& seed) {
  return op("Noise", {shape}, {{"is_normal", is_normal}, {"seed", seed}});
}

Outputs dropout(const Call& call) {
  const Value x = call[0];
  const double ratio = !call.has(2) || call[2].whole() == 0 ? 0
                       : call.has(1)                        ? call[1].real()
                                                            : 0.5;
  if (ratio == 0)
    return {x, expand(cast(x.like(1), call.opset < 10 ? x.dtype() : OW_DTYPE_BOOL), shape_of(x))};
  const Value kept =
      ratio <= noise(shape_of(x), false, call.sets("seed") ? Dims{call.whole("seed")} : Dims());
  return {x * cast(kept, x.dtype()) * (1 / (1 - ratio)), kept};
}

Outputs normal_noise(const Call& call) {
  const Value shape = call.has(0) ? shape_of(call[0]) : call.tensor("shape");
  const Value drawn = noise(shape, true, call.sets("seed") ? call.tensor("seed").wholes() : Dims());
  return cast(reshape(drawn, shape) * call.real("scale", 1) + call.real("mean", 0),
              call.dtype("dtype", call.has(0) ? call[0].dtype() : OW_DTYPE_FLOAT32));
}

}  // namespace

Translations arithmetic_translations() {
  Translations all = {
      {"Div", "", [](const Call& call) -> Outputs { return call[0] / call[1]; }},
      {"Mod", "fmod",
       [](const Call& call) -> Outputs {
         return op(call.flag("fmod") ? "TruncatedMod" : "Mod", call.tensors());
       }},
      {"Pow", "", power},
      {"Reciprocal", "", [](const Call& call) -> Outputs { return 1 / call[0]; }},
      {"Sum", "", [](const Call& call) -> Outputs { return folded(call, "Add"); }},
      {"Mean", "",
       [](const Call& call) -> Outputs {
         return folded(call, "Add") / static_cast<double>(call.inputs.size());
       }},
      {"Max", "", [](const Call& call) -> Outputs { return folded(call, "Max"); }},
      {"Min", "", [](const Call& call) -> Outputs { return folded(call, "Min"); }},
      {"Clip", "min max", clip},
      {"Xor", "", [](const Call& call) -> Outputs { return op("NotEqual", call.tensors()); }},
      {"BitwiseAnd", "", [](const Call& call) -> Outputs { return op("BitAnd", call.tensors()); }},
      {"BitwiseOr", "", [](const Call& call) -> Outputs { return op("BitOr", call.tensors()); }},
      {"BitwiseXor", "", [](const Call& call) -> Outputs { return op("BitXor", call.tensors()); }},
      {"BitwiseNot", "", [](const Call& call) -> Outputs { return op("BitNot", call.tensors()); }},
      {"BitShift", "direction",
       [](const Call& call) -> Outputs {
         return op(call.choice("direction", {"LEFT", "RIGHT"}) == 0 ? "ShiftLeft" : "ShiftRight",
                   call.tensors());
       }},
      {"IsNaN", "",
       [](const Call& call) -> Outputs {
         return op("NotEqual", {call[0], call[0]});
       }},
      {"IsInf", "detect_negative detect_positive", is_infinite},
      {"Cast", "to saturate round_mode",
       [](const Call& call) -> Outputs {
         return cast(call[0], supported_dtype(call.whole("to")));
       }},
      {"CastLike", "saturate round_mode",
       [](const Call& call) -> Outputs { return cast(call[0], call[1].dtype()); }},
      {"BitCast", "to",
       [](const Call& call) -> Outputs {
         return op("BitCast", {call[0]},
                   {{"to", ow_dtype_name(supported_dtype(call.whole("to")))}});
       }},
      {"Dropout", "ratio seed", dropout},
      {"RandomNormal", "shape dtype mean scale seed", normal_noise, "its own generator"},
      {"RandomNormalLike", "dtype mean scale seed", normal_noise, "its own generator"}};
  for (const char* name : {"Abs",
                           "Acos",
                           "Acosh",
                           "Add",
                           "And",
                           "Asin",
                           "Asinh",
                           "Atan",
                           "Atanh",
                           "Ceil",
                           "Cos",
                           "Cosh",
                           "Equal",
                           "Erf",
                           "Exp",
                           "Expm1",
                           "Floor",
                           "Greater",
                           "GreaterOrEqual",
                           "HardSwish",
                           "Less",
                           "LessOrEqual",
                           "Log",
                           "Log1p",
                           "Mul",
                           "Neg",
                           "Not",
                           "Or",
                           "Relu",
                           "Round",
                           "Sigmoid",
                           "Sign",
                           "Sin",
                           "Sinh",
                           "Softplus",
                           "Sqrt",
                           "Sub",
                           "Tan",
                           "Tanh",
                           "Where"}) {
    all.push_back({name, "", same});
  }
  return all;
}

}  // namespace opwright::onnx
