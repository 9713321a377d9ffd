#include <algorithm>
#include <cmath>
#include <numeric>

#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Dims;
using ir::Node;
using ir::ValueId;
using Result = Rewriter::Result;

// Looks through products with numbers, which join `scale`.
ValueId unscaled(const Rewriter& graph, ValueId id, double& scale) {
  while (true) {
    const Node* quotient = graph.source(id, "Div");
    const Node* node = quotient != nullptr ? quotient : graph.source(id, "Mul");
    if (node == nullptr) return id;
    const size_t place = quotient == nullptr && graph.is_constant(node->inputs[0]) ? 0 : 1;
    const auto number = graph.number(node->inputs[place], node->inputs[1 - place]);
    if (!number || !std::isnormal(*number)) return id;
    scale *= quotient != nullptr ? 1 / *number : *number;
    id = node->inputs[1 - place];
  }
}

bool keeps_last_axis(const Dims& axes) { return axes.back() + 1 == std::ssize(axes); }

// A factor, as it lies before its transposes.
struct Factor {
  Factor(const Rewriter& graph, ValueId given, double* scale, bool needs_rows)
      : id(given), axes(graph.rank(given)) {
    std::iota(axes.begin(), axes.end(), 0);
    while (true) {
      if (scale != nullptr) id = unscaled(graph, id, *scale);
      const Node* transpose = graph.source(id, "Transpose");
      if (transpose == nullptr) return;
      const Dims earlier = graph.axes_of(*transpose);
      if (needs_rows && !keeps_last_axis(earlier)) return;
      for (int64_t& axis : axes) axis = earlier[axis];
      id = transpose->inputs[0];
    }
  }

  ValueId id;
  Dims axes;
};

// Exporters guard rows that are masked whole as Where(IsNaN(weights), 0, weights).
const Node* guarded_softmax(const Rewriter& graph, ValueId id) {
  const Node* where = graph.sole_source(id, "Where");
  if (where == nullptr) return nullptr;
  const ValueId weights = where->inputs[2];
  const Node* is_nan = graph.source(where->inputs[0], "NotEqual");
  if (is_nan == nullptr || is_nan->inputs != std::vector{weights, weights} ||
      graph.number(where->inputs[1], weights) != 0)
    return nullptr;
  return graph.source(weights, "Softmax");
}

Result attention(Rewriter& graph, const Node& node) {
  const size_t rank = graph.rank(node.outputs[0]);
  const Node* guarded = guarded_softmax(graph, node.inputs[0]);
  const Node* softmax = guarded != nullptr ? guarded : graph.sole_source(node.inputs[0], "Softmax");
  if (softmax == nullptr || rank < 2 || !graph.is_float(node.outputs[0])) return {};
  if (const int64_t axis = wholes_of(*softmax, "axis")[0];
      axis != -1 && axis + 1 != static_cast<int64_t>(rank))
    return {};

  const auto fused = [&](ValueId scores, const std::vector<ValueId>& mask) -> Result {
    double scale = 1;
    const Node* product = graph.sole_source(unscaled(graph, scores, scale), "MatMul");
    if (product == nullptr) return {};
    for (const ValueId id :
         {product->inputs[0], product->inputs[1], node.inputs[0], node.inputs[1]}) {
      if (graph.rank(id) != rank) return {};
    }
    // The kernel cannot widen the scores to fit the mask, nor the other way round along a row.
    if (!mask.empty() &&
        (graph.rank(mask[0]) == 0 ||
         (graph.dims(mask[0]).back() == 1) != (graph.dims(scores).back() == 1) ||
         (graph.dims(scores)[rank - 2] == 1) != (graph.dims(node.inputs[0])[rank - 2] == 1)))
      return {};
    const Factor q(graph, product->inputs[0], &scale, true);
    const Factor k(graph, product->inputs[1], &scale, false);
    const Factor v(graph, node.inputs[1], nullptr, false);
    Dims unmoved(rank);
    std::iota(unmoved.begin(), unmoved.end(), 0);
    return graph.emit("Attention", {{q.id}, {k.id}, {v.id}, mask},
                      {{"q_axes", q.axes},
                       {"k_axes", k.axes},
                       {"v_axes", v.axes},
                       {"y_axes", unmoved},
                       {"scale", scale},
                       {"zeroes_nan", guarded != nullptr}});
  };
  const Node* masking = graph.sole_source(softmax->inputs[0], "Add");
  if (masking == nullptr) return fused(softmax->inputs[0], {});
  return either_way(*masking, [&](ValueId scores, ValueId mask) { return fused(scores, {mask}); });
}

Result transposed_attention(Rewriter& graph, const Node& node) {
  const Node* fused = graph.sole_source(node.inputs[0], "Attention");
  if (fused == nullptr || !keeps_last_axis(graph.axes_of(node)) ||
      !std::ranges::is_sorted(wholes_of(*fused, "y_axes")))
    return {};
  return graph.emit_like(*fused, fused->ports(), {{"y_axes", graph.axes_of(node)}});
}

}  // namespace

void fuse_attention(ir::Graph& graph) {
  Rewriter::run(graph, [](Rewriter& rewriter, const Node& node) {
    if (is(node, "Transpose")) return transposed_attention(rewriter, node);
    return is(node, "MatMul") ? attention(rewriter, node) : Result();
  });
}

}  // namespace opwright::passes
