#include <algorithm>

#include "base/interruption.h"
#include "ir/node_call.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::ValueId;

class Folder {
 public:
  Folder(ir::Graph& graph, const Evaluate& evaluate)
      : graph_(graph),
        evaluate_(evaluate),
        readers_(graph.values.size()),
        products_(graph.values.size()) {
    for (const ValueId result : graph.results()) ++readers_[result];
    for (const ir::Node& node : graph.nodes) {
      for (const ValueId input : node.inputs) ++readers_[input];
      if (is(node, "MatMul")) ++products_[node.inputs[1]];
    }
  }

  // One that fails is left to the run, since it may be in a branch that is never taken.
  bool folds(const ir::Node& node) {
    if (!is_foldable(node)) return false;
    try {
      fold(node);
    } catch (const Error& error) {
      if (error.status() == OW_OUT_OF_MEMORY || Interruption::is_due()) throw;
      return false;
    }
    // At once, so that weights are never all there in two forms.
    for (const ValueId input : node.inputs) {
      if (--readers_[input] == 0) graph_.values[input].data.reset();
    }
    return true;
  }

 private:
  // A Linear will read the weights as they lie.
  bool is_transposed_weight(const ir::Node& node) const {
    const ValueId output = node.outputs[0];
    const ir::Type& type = graph_.values[output].type;
    return is(node, "Transpose") && type.dtype == OW_DTYPE_FLOAT32 && type.dims.size() == 2 &&
           products_[output] == readers_[output];
  }

  bool is_foldable(const ir::Node& node) const {
    // A result may outgrow its inputs only so far. Widened and packed weights stay within this.
    constexpr size_t kFreeBytes = size_t{1} << 20;
    constexpr size_t kMostGrowth = 16;
    if (!node.op->has(ir::kPure) || !node.after.empty() || is_transposed_weight(node)) return false;
    size_t allowed = kFreeBytes;
    for (const ValueId id : node.inputs) {
      const ir::Value& input = graph_.values[id];
      if (node.op->has(ir::kReadsOnlyShapes) ? !input.type.is_static() : !input.data) return false;
      allowed += kMostGrowth * input.type.bytes();
    }
    return std::ranges::all_of(
        node.outputs, [&](ValueId id) { return graph_.values[id].type.bytes() <= allowed; });
  }

  void fold(const ir::Node& node) {
    std::vector<ir::Array> inputs;
    for (const ValueId input : node.inputs) inputs.push_back(graph_.values[input]);
    const std::vector<ir::Array> outputs =
        node.op->has(ir::kView) ? std::vector{inputs[0]} : evaluate_(node, inputs);
    for (size_t i = 0; i < outputs.size(); ++i)
      graph_.values[node.outputs[i]].data = outputs[i].data;
  }

  ir::Graph& graph_;
  const Evaluate& evaluate_;
  std::vector<uint32_t> readers_;
  std::vector<uint32_t> products_;  // the readers that are a MatMul's second factor
};

}  // namespace

void fold_constants(ir::Graph& graph, const Evaluate& evaluate) {
  Folder folder(graph, evaluate);
  std::vector<ir::Node> kept;
  for (ir::Node& node : graph.nodes) {
    const bool is_folded = ir::at_node(node, [&] {
      if (node.op->has(ir::kHasStatedTypes)) return folder.folds(node);
      std::vector<ir::Type> types = infer_outputs(node, graph);
      for (size_t i = 0; i < types.size(); ++i)
        graph.values[node.outputs[i]].type = std::move(types[i]);
      return folder.folds(node);
    });
    if (!is_folded) kept.push_back(std::move(node));
  }
  graph.nodes = std::move(kept);
}

}  // namespace opwright::passes
