#include <utility>

#include "ops/builtins.h"
#include "passes/passes.h"

namespace opwright::passes {

void separate_results(ir::Graph& graph) {
  std::vector<uint32_t> producers = graph.producers();
  const auto separate = [&](ir::ValueId& result) {
    if (std::exchange(producers[result], ir::kNoNode) != ir::kNoNode) return;
    const std::string name = "copy:" + std::to_string(graph.nodes.size());
    const ir::ValueId copy = graph.add_value({graph.values[result].type}, name);
    graph.nodes.push_back({.op = ops::builtins().at("Identity"),
                           .name = name,
                           .inputs = {result},
                           .input_counts = {1},
                           .outputs = {copy}});
    result = copy;
  };
  for (ir::ValueId& output : graph.outputs) separate(output);
  for (ir::Variable& variable : graph.variables) {
    if (variable.next != variable.current) separate(variable.next);
  }
}

}  // namespace opwright::passes
