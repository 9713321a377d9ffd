#include <algorithm>

#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Dims;
using ir::Node;
using ir::ValueId;
using Result = Rewriter::Result;

Result small_power(Rewriter& graph, const Node& node) {
  const ValueId x = node.inputs[0];
  const double exponent = graph.number(node.inputs[1], x).value_or(0);
  if (exponent == 1) return x;
  if (exponent != 2 && (exponent != 3 || !graph.is_float(x))) return {};
  const ValueId square = graph.emit("Mul", {{x}, {x}});
  return exponent == 2 ? square : graph.emit("Mul", {{square}, {x}});
}

// `factor` is a constant that is to multiply x.
Result scaled_convolution(Rewriter& graph, ValueId x, ValueId factor) {
  const Node* conv = graph.sole_source(x, "Conv");
  if (conv == nullptr || !graph.is_float(x) || !graph.is_constant(factor) ||
      !graph.is_constant(conv->inputs[1]))
    return {};
  const int64_t channels = graph.dims(x)[1];
  if (graph.dims(factor) != Dims{channels, 1, 1} && graph.dims(factor) != Dims{1, channels, 1, 1})
    return {};
  ir::Ports ports = conv->ports();
  ports[1] = {graph.emit("Mul", {ports[1], {graph.reshape(factor, {channels, 1, 1, 1})}})};
  if (!ports[2].empty())
    ports[2] = {graph.emit("Mul", {ports[2], {graph.reshape(factor, {channels})}})};
  return graph.emit_like(*conv, ports);
}

Result batch_norm(Rewriter& graph, const Node& node) {
  const ValueId x = node.inputs[0];
  if (!graph.is_float(x)) return {};
  Dims shape(graph.rank(x) - 1, 1);
  shape[0] = ir::kUnknown;
  const auto parameter = [&](size_t port) { return graph.reshape(node.inputs[port], shape); };
  const ValueId epsilon =
      graph.constant(ir::Array::of_number(OW_DTYPE_FLOAT32, real_of(node, "epsilon")));
  const ValueId deviation = graph.emit("Sqrt", {{graph.emit("Add", {{parameter(4)}, {epsilon}})}});
  const ValueId factor = graph.emit("Div", {{parameter(1)}, {deviation}});
  const ValueId shift =
      graph.emit("Sub", {{parameter(2)}, {graph.emit("Mul", {{parameter(3)}, {factor}})}});
  const Result folded = scaled_convolution(graph, x, factor);
  return graph.emit("Add", {{folded ? *folded : graph.emit("Mul", {{x}, {factor}})}, {shift}});
}

Result padded_convolution(Rewriter& graph, const Node& node) {
  const Node* pad = graph.source(node.inputs[0], "Pad");
  if (pad == nullptr || text_of(*pad, "mode") != "constant" || !graph.is_constant(pad->inputs[1]) ||
      graph.number(pad->inputs[2], pad->inputs[0]) != 0)
    return {};
  const Dims all = graph.array(pad->inputs[1]).wholes();
  if (std::ranges::min(all) < 0 || all[0] + all[1] + all[4] + all[5] != 0) return {};
  Dims pads = {all[2], all[3], all[6], all[7]};
  const Dims own = wholes_of(node, "pads");
  for (size_t side = 0; side < pads.size() && !own.empty(); ++side)
    pads[side] += own[side % own.size()];
  ir::Ports ports = node.ports();
  ports[0] = {pad->inputs[0]};
  return graph.emit_like(node, ports, {{"pads", pads}});
}

// For a view of fixed shape, which may undo the one before.
Result shorter_view(Rewriter& graph, const Node& node) {
  const ir::Type wanted = graph.type(node.outputs[0]);
  if (graph.type(node.inputs[0]) == wanted) return node.inputs[0];
  for (const char* name : {"Reshape", "ReshapeTo", "Squeeze", "Unsqueeze"}) {
    const Node* earlier = graph.source(node.inputs[0], name);
    if (earlier != nullptr && graph.type(earlier->inputs[0]) == wanted) return earlier->inputs[0];
  }
  return {};
}

Result simpler(Rewriter& graph, const Node& node) {
  if (node.inputs.empty()) return {};
  const ValueId x = node.inputs[0];
  if (is(node, "Identity") || (is(node, "Cast") && graph.type(x) == graph.type(node.outputs[0])))
    return x;
  if (node.op->has(ir::kView) && graph.type(node.outputs[0]).is_static())
    return shorter_view(graph, node);
  if (is(node, "Transpose") &&
      (graph.source(x, "Transpose") != nullptr || std::ranges::is_sorted(graph.axes_of(node))))
    return graph.transpose(x, graph.axes_of(node));
  if (is(node, "Pow")) return small_power(graph, node);
  if (is(node, "BatchNorm")) return batch_norm(graph, node);
  if (is(node, "Conv")) return padded_convolution(graph, node);
  if (!is(node, "Mul")) return {};
  return either_way(node, [&](ValueId a, ValueId b) {
    return graph.number(b, a) == 1 ? a : scaled_convolution(graph, a, b);
  });
}

}  // namespace

void simplify(ir::Graph& graph) { Rewriter::run(graph, simpler); }

}  // namespace opwright::passes
