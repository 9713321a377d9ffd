#include <algorithm>

#include "passes/passes.h"

namespace opwright::passes {

void remove_dead_code(ir::Graph& graph) {
  std::vector<bool> is_needed(graph.values.size());
  const auto is_live = [&](const ir::Node& node) {
    return node.op->has(ir::kHasEffects) ||
           std::ranges::any_of(node.outputs, [&](ir::ValueId output) { return is_needed[output]; });
  };
  for (const ir::ValueId result : graph.results()) is_needed[result] = true;
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const ir::Node& node = graph.nodes[index];
    if (!is_live(node)) continue;
    for (const ir::ValueId input : node.inputs) is_needed[input] = true;
    for (const ir::ValueId earlier : node.after) is_needed[earlier] = true;
  }
  std::erase_if(graph.nodes, std::not_fn(is_live));
  for (size_t id = 0; id < graph.values.size(); ++id) {
    if (!is_needed[id]) graph.values[id].data.reset();
  }
}

}  // namespace opwright::passes
