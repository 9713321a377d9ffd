#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Value mean(const Value& x, const Dims& axes) { return reduce("ReduceMean", x, axes); }
Value root(const Value& x) { return op("Sqrt", {x}); }
double epsilon_of(const Call& call) { return call.real("epsilon", 1e-5); }

// Over all axes from one on, with no gain and no bias.
Value normalised(const Call& call, std::string_view name, const Value& x, int64_t axis) {
  if (axis + 1 == x.rank()) return op(name, {x}, {{"epsilon", epsilon_of(call)}});
  return reshape(normalised(call, name, as_matrix(x, axis), 1), shape_of(x));
}

Value row_norm(const Call& call, std::string_view name) {
  const Value x = call[0];
  const int64_t axis = x.axis(call.whole("axis", -1));
  const auto is_row = [&](const Value& vector) {
    return !vector || (vector.rank() == 1 && (vector.size(0) > 1 || vector.size(0) == x.size(-1)));
  };
  if (axis + 1 == x.rank() && is_row(call[1]) && is_row(call.optional(2)))
    return op(name, {x, call[1], call.optional(2)}, {{"epsilon", epsilon_of(call)}});
  const Value scaled = normalised(call, name, x, axis) * call[1];
  return call.has(2) ? scaled + call[2] : scaled;
}

Outputs layer_norm(const Call& call) {
  Value y = row_norm(call, "LayerNorm");
  if (call.node.outputs.size() == 1) return y;
  const Value x = cast(call[0], call.dtype("stash_type", OW_DTYPE_FLOAT32));
  const Dims axes = axes_between(x.axis(call.whole("axis", -1)), x.rank());
  const Value centred = x - mean(x, axes);
  return {y, mean(x, axes), 1 / root(mean(centred * centred, axes) + epsilon_of(call))};
}

Value by_channel(const Value& x, const Value& gain, const Value& bias) {
  return x * along(gain, 1, x.rank()) + along(bias, 1, x.rank());
}

Outputs group_norm(const Call& call) {
  const Value x = call[0];
  const int64_t count = call.whole("num_groups");
  const Value groups =
      reshape(x, {size_of(x, 0), count, count_of(x, 1, x.rank()) / x.list({count})});
  const Value y = normalised(call, "LayerNorm", groups, 2);
  // Until opset 21, the gain and the bias were those of groups.
  if (call.opset < 21 && call[1].size(0) == groups.size(1))
    return reshape(by_channel(y, call[1], call[2]), shape_of(x));
  return by_channel(reshape(y, shape_of(x)), call[1], call[2]);
}

Outputs batch_norm(const Call& call) {
  if (!call.flag("spatial", true)) fail(OW_UNSUPPORTED, "spatial=0 is not supported");
  Values inputs = {widened(call[0].rank() == 1 ? unsqueeze(call[0], {1}) : call[0])};
  while (inputs.size() < 5) inputs.push_back(cast(call[inputs.size()], inputs[0].dtype()));
  Values outputs(1);
  if (call.flag("training_mode")) {
    Dims axes = axes_between(0, inputs[0].rank());
    std::erase(axes, 1);
    const Value centred = inputs[0] - mean(inputs[0], axes);
    const double momentum = call.real("momentum", 0.9);
    for (size_t input = 3; const Value& terms : {inputs[0], centred * centred}) {
      const Value current = reduce("ReduceMean", terms, axes, false);
      outputs.push_back(
          cast(inputs[input] * momentum + current * (1 - momentum), call[input].dtype()));
      inputs[input++] = current;
    }
  }
  const Value y = cast(op("BatchNorm", inputs, {{"epsilon", epsilon_of(call)}}), call[0].dtype());
  outputs[0] = call[0].rank() == 1 ? squeeze(y, {1}) : y;
  return outputs;
}

Outputs standardise(const Call& call) {
  const Value x = widened(call[0]);
  Dims axes = call.wholes("axes", {0, 2, 3});
  if (axes.empty()) axes = axes_between(0, x.rank());
  const Value centred = x - mean(x, axes);
  return cast(centred / (root(mean(centred * centred, axes)) + call.real("epsilon", 1e-9)),
              call[0].dtype());
}

Outputs unit_length(const Call& call) {
  const Value x = call[0];
  const Dims axes = {call.whole("axis", -1)};
  const Value length = call.whole("p", 2) == 1 ? reduce("ReduceSum", op("Abs", {x}), axes)
                                               : root(reduce("ReduceSum", x * x, axes));
  return where(equal(length, 0), 0, x / length);
}

// The mean over neighbouring channels is a pool's.
Outputs local_response(const Call& call) {
  const Value x = call[0];
  const int64_t size = std::max<int64_t>(call.whole("size"), 0);
  const Value squares = reshape(x * x, {size_of(x, 0), 1, size_of(x, 1), count_of(x, 2, x.rank())});
  const Value means =
      op("AveragePool", {pad(squares, 2, (size - 1) / 2, size / 2)}, {{"size", Dims{size, 1}}});
  return x / binary("Pow",
                    reshape(means, shape_of(x)) * call.real("alpha", 1e-4) + call.real("bias", 1),
                    call.real("beta", 0.75));
}

}  // namespace

Translations norm_translations() {
  return {
      {"LayerNormalization", "axis epsilon stash_type", layer_norm},
      {"RMSNormalization", "axis epsilon stash_type",
       [](const Call& call) -> Outputs {
         return cast(row_norm(call, "RmsNorm"), call[1].dtype());
       }},
      {"InstanceNormalization", "epsilon",
       [](const Call& call) -> Outputs {
         return by_channel(normalised(call, "LayerNorm", call[0], call[0].axis(1) + 1), call[1],
                           call[2]);
       }},
      {"GroupNormalization", "epsilon num_groups stash_type", group_norm},
      {"BatchNormalization", "epsilon momentum spatial training_mode", batch_norm, "not spatial=0"},
      {"MeanVarianceNormalization", "axes epsilon", standardise},
      {"LpNormalization", "axis p", unit_length},
      {"LRN", "alpha beta bias size", local_response}};
}

}  // namespace opwright::onnx
