#include <algorithm>

#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::ValueId;

class Widener {
 public:
  Rewriter::Result operator()(Rewriter& graph, const ir::Node& node) {
    const auto half =
        std::ranges::find_if(node.inputs, [&](ValueId id) { return is_half(graph, id); });
    if (half == node.inputs.end() || node.op->control || node.op->has(ir::kFromLibrary) ||
        is(node, "BitCast"))
      return {};
    // A table stays small, and what is only moved stays exact.
    const bool only_moves = node.op->has(ir::kMovesElements) || is(node, "Transpose") ||
                            node.op->has(ir::kReadsOnlyShapes);
    if (only_moves && !wide_.contains(*half)) return {};
    if (is(node, "Cast") && !wide_.contains(*half)) return {};

    ir::Ports ports = node.ports();
    for (auto& port : ports) {
      for (ValueId& input : port) input = widened(graph, input);
    }
    const ValueId first = graph.emit_like(node, ports);
    for (size_t i = 1; i < node.outputs.size(); ++i)
      graph.replace(node.outputs[i], narrowed(graph, first + i, node.outputs[i]));
    return narrowed(graph, first, node.outputs[0]);
  }

 private:
  static bool is_half(const Rewriter& graph, ValueId id) {
    return graph.type(id).dtype == OW_DTYPE_FLOAT16 || graph.type(id).dtype == OW_DTYPE_BFLOAT16;
  }

  ValueId widened(Rewriter& graph, ValueId id) {
    if (!is_half(graph, id)) return id;
    const auto found = wide_.find(id);
    return found != wide_.end() ? found->second : graph.emit("Cast", {{id}}, {{"to", "float32"}});
  }

  ValueId narrowed(Rewriter& graph, ValueId wide, ValueId original) {
    if (graph.type(wide).dtype == graph.type(original).dtype) return wide;
    const ValueId narrow =
        graph.emit("Cast", {{wide}}, {{"to", ow_dtype_name(graph.type(original).dtype)}});
    wide_[narrow] = wide;
    return narrow;
  }

  std::unordered_map<ValueId, ValueId> wide_;
};

}  // namespace

void widen_halves(ir::Graph& graph) { Rewriter::run(graph, Widener()); }

}  // namespace opwright::passes
