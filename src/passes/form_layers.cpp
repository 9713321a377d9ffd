#include <algorithm>
#include <cmath>

#include "ops/layers.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Dims;
using ir::Node;
using ir::ValueId;
using Result = Rewriter::Result;

Result linear(Rewriter& graph, const Node& node, Precision precision) {
  ValueId weights = node.inputs[1];
  if (!graph.is_float(weights) || graph.rank(weights) != 2 ||
      ir::count_of(graph.dims(weights)) <= 0)
    return {};
  const int64_t inputs = graph.dims(weights)[0];
  const int64_t outputs = graph.dims(weights)[1];
  const Node* transpose = graph.source(weights, "Transpose");
  const bool is_transposed = transpose != nullptr && graph.axes_of(*transpose) == Dims{1, 0};
  if (is_transposed) weights = transpose->inputs[0];
  const bool is_packed = graph.is_constant(weights);
  if (is_packed) {
    const Dims shape = graph.dims(weights);
    const bool is_narrow = precision == Precision::kBfloat16 && inputs % 2 == 0;
    weights =
        graph.emit("PackWeights", {{graph.reshape(weights, {1, shape[0], shape[1], 1})}},
                   {{"is_transposed", !is_transposed}, {"to", is_narrow ? "bfloat16" : "float32"}});
  }
  return graph.emit(
      "Linear", {{node.inputs[0]}, {weights}},
      {{"inputs", inputs}, {"outputs", outputs}, {"is_transposed", is_transposed && !is_packed}});
}

// A Linear or ConvNhwc that one node reads, while that node is built into it.
class Layer {
 public:
  Layer(Rewriter& graph, ValueId id)
      : graph_(graph), id_(id), node_(graph.sole_source(id, "Linear")) {
    if (node_ == nullptr) node_ = graph.sole_source(id, "ConvNhwc");
    if (node_ != nullptr && !text_of(*node_, "activation").empty()) node_ = nullptr;
  }

  Result activated(std::string_view name) const {
    return node_ != nullptr ? changed(node_->ports(), {{"activation", name}}) : Result();
  }

  Result bounded(std::optional<double> bound, bool is_lower) const {
    if (node_ == nullptr || !bound || std::isnan(*bound)) return {};
    const auto moved = [&](const char* name) {
      return ir::Setting(name, is_lower ? std::max(real_of(*node_, name), *bound)
                                        : std::min(real_of(*node_, name), *bound));
    };
    return changed(node_->ports(), {moved("lowest"), moved("highest")});
  }

  Result added_to(ValueId other) const {
    if (node_ == nullptr || real_of(*node_, "lowest") != -INFINITY ||
        real_of(*node_, "highest") != INFINITY)
      return {};
    const Dims mine = graph_.dims(id_);
    const Dims theirs = graph_.dims(other);
    ir::Ports ports = node_->ports();
    if (!theirs.empty() && theirs.size() <= mine.size() && theirs.back() == mine.back() &&
        ir::count_of(theirs) == mine.back()) {
      const ValueId bias = theirs.size() == 1 ? other : graph_.reshape(other, {mine.back()});
      ports[ops::kBias] = {
          ports[ops::kBias].empty() ? bias : graph_.emit("Add", {ports[ops::kBias], {bias}})};
      return changed(ports);
    }
    // Sizes that are unknown in both are nearly always equal.
    const auto fit = [](int64_t a, int64_t b) {
      return a == b || (std::min(a, b) == ir::kUnknown && std::max(a, b) > 1);
    };
    if (!ports[ops::kResidual].empty() || !std::ranges::equal(mine, theirs, fit) || is_depthwise())
      return {};
    ports[ops::kResidual] = {other};
    return changed(ports);
  }

  // The rows are reshaped before it, so that what follows can join it.
  Result reshaped(Dims dims) const {
    if (node_ == nullptr || !is(*node_, "Linear") || node_->input_counts[ops::kResidual] > 0 ||
        dims.empty() || ir::count_of(dims) <= 0 || dims.back() != graph_.dims(id_).back())
      return {};
    ir::Ports ports = node_->ports();
    dims.back() = wholes_of(*node_, "inputs")[0];
    ports[ops::kInput] = {graph_.reshape(node_->inputs[0], dims)};
    return changed(ports);
  }

 private:
  bool is_depthwise() const {
    return is(*node_, "ConvNhwc") && wholes_of(*node_, "plain_shape")[1] == 1;
  }

  Result changed(const ir::Ports& ports, const ir::Settings& changes = {}) const {
    return graph_.emit_like(*node_, ports, changes);
  }

  Rewriter& graph_;
  ValueId id_;
  const Node* node_;
};

Result finished(Rewriter& graph, const Node& node) {
  if (is(node, "Add")) {
    // The later of two layers takes the earlier as its residual.
    const auto [earlier, later] = std::minmax(node.inputs[0], node.inputs[1]);
    const Result result = Layer(graph, later).added_to(earlier);
    return result ? result : Layer(graph, earlier).added_to(later);
  }
  if (is(node, "Max") || is(node, "Min"))
    return either_way(node, [&](ValueId a, ValueId b) {
      return Layer(graph, a).bounded(graph.number(b, a), is(node, "Max"));
    });
  if (is(node, "Relu")) return Layer(graph, node.inputs[0]).bounded(0, true);
  if (is(node, "Reshape") || is(node, "ReshapeTo"))
    return Layer(graph, node.inputs[0]).reshaped(graph.dims(node.outputs[0]));
  for (const std::string_view name : ops::kActivations) {
    if (is(node, name)) return Layer(graph, node.inputs[0]).activated(name);
  }
  return {};
}

}  // namespace

void form_layers(ir::Graph& graph, Precision precision) {
  Rewriter::run(graph, [&](Rewriter& rewriter, const Node& node) {
    return is(node, "MatMul") ? linear(rewriter, node, precision) : finished(rewriter, node);
  });
}

}  // namespace opwright::passes
