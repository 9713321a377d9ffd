#include <algorithm>
#include <map>

#include "ir/evaluate.h"
#include "ops/arguments.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Dims;
using ir::Node;
using ir::ValueId;

// Unknown sizes get codes from here on, below any number that a shape could hold. Sizes of one code
// are equal in every run.
constexpr int64_t kFirstCode = INT64_MIN / 2;
constexpr int64_t kLongestList = 2 * OW_MAX_RANK;

bool is_code(int64_t size) { return size >= kFirstCode && size < kFirstCode / 2; }

class Sizes {
 public:
  Rewriter::Result operator()(Rewriter& graph, const Node& node) {
    if (node.op->has(ir::kFromLibrary) || node.inputs.empty()) return {};
    for (const ValueId output : node.outputs) {
      if (!graph.type(output).is_static()) learn(graph, output, shape_behind(graph, node));
    }
    const ValueId output = node.outputs[0];
    const std::optional<ir::Array> list = list_from(graph, node);
    if (!list) return {};
    const Dims elements = list->wholes();
    if (std::ranges::none_of(elements, is_code)) return graph.constant(*list);
    lists_[output] = *list;
    const auto [first, is_new] = firsts_.try_emplace({list->type.dims, elements}, output);
    return is_new ? Rewriter::Result() : first->second;
  }

 private:
  // `found` has a code, or kUnknown, for each axis, or else is empty.
  const Dims& learn(const Rewriter& graph, ValueId id, const Dims& found) {
    Dims shape = graph.dims(id);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == ir::kUnknown)
        shape[axis] =
            found.size() == shape.size() && is_code(found[axis]) ? found[axis] : next_code_++;
    }
    return shapes_[id] = shape;
  }

  Dims shape_of(const Rewriter& graph, ValueId id) {
    const auto found = shapes_.find(id);
    return found != shapes_.end() ? found->second : learn(graph, id, {});
  }

  Dims broadcast(const Rewriter& graph, const Node& node) {
    Dims shape(graph.rank(node.outputs[0]), 1);
    for (const ValueId input : node.inputs) {
      const Dims own = shape_of(graph, input);
      for (size_t back = 1; back <= std::min(own.size(), shape.size()); ++back) {
        int64_t& size = shape[shape.size() - back];
        if (const int64_t other = own[own.size() - back]; other != 1 && other != size)
          size = size == 1 ? other : ir::kUnknown;
      }
    }
    return shape;
  }

  Dims shape_behind(const Rewriter& graph, const Node& node) {
    if (node.op->has(ir::kElementwise)) return broadcast(graph, node);
    Dims shape = shape_of(graph, node.inputs[0]);
    if (is(node, "LayerNorm") || is(node, "RmsNorm") || is(node, "Softmax")) return shape;
    if (is(node, "Reshape") || is(node, "ReshapeTo"))
      return lists_.contains(node.inputs[1]) ? lists_[node.inputs[1]].wholes() : Dims();
    if (is(node, "Conv") || is(node, "MaxPool") || is(node, "AveragePool"))
      return {shape[0], ir::kUnknown, ir::kUnknown, ir::kUnknown};
    if (is(node, "Transpose")) {
      Dims moved;
      for (const int64_t axis : graph.axes_of(node)) moved.push_back(shape[axis]);
      return moved;
    }
    if (is(node, "Concat") || is(node, "Split")) {
      shape[ops::axis_in(wholes_of(node, "axis")[0], shape.size())] = ir::kUnknown;
      return shape;
    }
    if (!is(node, "MatMul") || shape.size() < 2 || graph.rank(node.inputs[1]) < 2) return {};
    Dims product = graph.rank(node.inputs[1]) == 2 ? shape : broadcast(graph, node);
    product.end()[-2] = shape.end()[-2];
    product.back() = shape_of(graph, node.inputs[1]).back();
    return product;
  }

  // Its output, if that is a short list of sizes and constants.
  std::optional<ir::Array> list_from(const Rewriter& graph, const Node& node) {
    if (node.op->has(ir::kReadsOnlyShapes))
      return ir::Array::of_wholes(shape_of(graph, node.inputs[0]));
    const ir::Type type = graph.type(node.outputs[0]);
    if (!node.op->has(ir::kMovesElements) || node.outputs.size() > 1 || !type.is_static() ||
        ir::count_of(type.dims) > kLongestList)
      return {};
    std::vector<ir::Array> inputs;
    bool has_sizes = false;
    for (const ValueId id : node.inputs) {
      const bool is_sizes = inputs.size() < node.input_counts[0] && lists_.contains(id);
      if (!is_sizes && !graph.is_constant(id)) return {};
      has_sizes |= is_sizes;
      inputs.push_back(is_sizes ? lists_[id] : graph.array(id));
    }
    try {
      if (has_sizes) return evaluate(node, inputs)[0];
    } catch (const Error&) {
      return {};  // it may be in a branch that is never taken
    }
    return {};
  }

  int64_t next_code_ = kFirstCode;
  std::unordered_map<ValueId, Dims> shapes_;
  std::unordered_map<ValueId, ir::Array> lists_;
  std::map<std::pair<Dims, Dims>, ValueId> firsts_;  // by shape and elements
};

}  // namespace

void merge_sizes(ir::Graph& graph) { Rewriter::run(graph, Sizes()); }

}  // namespace opwright::passes
