#include <algorithm>

#include "ir/evaluate.h"
#include "ir/node_call.h"
#include "passes/passes.h"

namespace opwright::passes {
namespace {

bool is_foldable(const ir::Graph& graph, const ir::Node& node) {
  // A result may be larger than its inputs only up to this.
  constexpr size_t kMostGrowth = size_t{1} << 20;
  if (!node.op->has(ir::kPure) || !node.after.empty()) return false;
  size_t allowed = kMostGrowth;
  for (const ir::ValueId id : node.inputs) {
    const ir::Value& input = graph.values[id];
    if (node.op->has(ir::kReadsOnlyShapes) ? !input.type.is_static() : !input.data) return false;
    allowed += input.type.bytes();
  }
  return std::ranges::all_of(
      node.outputs, [&](ir::ValueId id) { return graph.values[id].type.bytes() <= allowed; });
}

// One that fails is left to the run, since it may be in a branch that is never taken.
bool fold(ir::Graph& graph, const ir::Node& node) {
  std::vector<ir::Array> inputs;
  for (const ir::ValueId input : node.inputs) inputs.push_back(graph.values[input]);
  try {
    const std::vector<ir::Array> outputs = evaluate(node, inputs);
    for (size_t i = 0; i < outputs.size(); ++i)
      graph.values[node.outputs[i]].data = outputs[i].data;
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void fold_constants(ir::Graph& graph) {
  std::vector<ir::Node> kept;
  for (ir::Node& node : graph.nodes) {
    ir::at_node(node, [&] {
      std::vector<ir::Type> types = infer_outputs(node, graph);
      for (size_t i = 0; i < types.size(); ++i)
        graph.values[node.outputs[i]].type = std::move(types[i]);
    });
    if (!is_foldable(graph, node) || !fold(graph, node)) kept.push_back(std::move(node));
  }
  graph.nodes = std::move(kept);
}

}  // namespace opwright::passes
