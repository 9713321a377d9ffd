#include "base/elements.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::ValueId;

Rewriter::Result merged_groups(Rewriter& graph, const ir::Node& node) {
  constexpr int64_t kFewestOutputs = 8;
  if (!is(node, "Conv")) return {};
  const ValueId weights = node.inputs[1];
  const ir::Dims shape = graph.dims(weights);
  const int64_t groups = wholes_of(node, "groups")[0];
  const int64_t outputs = shape[0] / groups;
  if (!graph.is_constant(weights) || !graph.is_float(weights) || outputs * shape[1] < 2) return {};
  const int64_t merged = kFewestOutputs / outputs;
  if (merged < 2 || groups % merged != 0) return {};
  const ir::Array diagonal = ir::Array::make({OW_DTYPE_BOOL, {merged, 1, merged, 1}});
  for (int64_t i = 0; i < merged * merged; ++i)
    store(diagonal.view(), i, Whole{i % (merged + 1) == 0 ? 1 : 0});
  const ValueId blocks = graph.emit(
      "Where", {{graph.constant(diagonal)},
                {graph.reshape(weights, {groups / merged, merged, outputs, 1, ir::kUnknown})},
                {graph.constant(ir::Array::of_number(OW_DTYPE_FLOAT32, 0))}});
  ir::Ports ports = node.ports();
  ports[1] = {graph.reshape(blocks, {shape[0], merged * shape[1], shape[2], shape[3]})};
  return graph.emit_like(node, ports, {{"groups", groups / merged}});
}

}  // namespace

void merge_groups(ir::Graph& graph) { Rewriter::run(graph, merged_groups); }

}  // namespace opwright::passes
