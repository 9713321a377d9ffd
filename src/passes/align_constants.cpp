#include "passes/passes.h"

namespace opwright::passes {

void align_constants(ir::Graph& graph) {
  for (const ir::Node& node : graph.nodes) {
    if (node.op->has(ir::kMovesElements) && !node.op->has(ir::kView)) continue;
    for (const ir::ValueId id : node.inputs) {
      ir::Value& value = graph.values[id];
      if (!value.is_aligned()) value.data = ir::Array::copy_of(value.view()).data;
    }
  }
}

}  // namespace opwright::passes
