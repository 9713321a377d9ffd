#include <algorithm>
#include <optional>
#include <utility>

#include "base/elements.h"
#include "ir/evaluate.h"
#include "ir/node_call.h"
#include "passes/passes.h"
#include "passes/replacements.h"

namespace opwright::passes {
namespace {

using ir::Graph;
using ir::kNoNode;
using ir::ValueId;

constexpr ValueId kUnbound = UINT32_MAX;
constexpr size_t kLargestPattern = 256;

// A number matches in whichever type it was given.
bool has_same_values(const ir::Array& wanted, const ir::Array& found) {
  if (!found.data || wanted.type.dims != found.type.dims ||
      kind_of(wanted.type.dtype) != kind_of(found.type.dtype))
    return false;
  // The narrower one is the other, rounded.
  const bool is_narrower = kind_of(found.type.dtype) != Kind::kReal ||
                           width_of(wanted.type.dtype) < width_of(found.type.dtype);
  const ow_tensor narrow = (is_narrower ? wanted : found).view();
  const ow_tensor wide = (is_narrower ? found : wanted).view();
  const ir::Array rounded =
      ir::Array::make({kind_of(narrow.dtype) == Kind::kReal ? narrow.dtype : OW_DTYPE_INT64});
  for (int64_t i = 0, count = ir::count_of(found.type.dims); i < count; ++i) {
    copy_element(rounded.view(), 0, wide, i);
    if (real_at(rounded.view(), 0) != real_at(narrow, i)) return false;
  }
  return true;
}

class Matcher {
 public:
  // For each of the pattern's values, one of the graph's.
  using Bindings = std::vector<ValueId>;

  Matcher(const Graph& pattern, const Graph& graph)
      : pattern_(pattern),
        graph_(graph),
        pattern_producers_(pattern.producers()),
        producers_(graph.producers()) {}

  std::optional<Bindings> match(ValueId root) const {
    return solve({{pattern_.outputs[0], root}}, Bindings(pattern_.values.size(), kUnbound));
  }

 private:
  using Goals = std::vector<std::pair<ValueId, ValueId>>;

  // It recurses only where a commutative node leaves a choice.
  std::optional<Bindings> solve(Goals goals, Bindings bound) const {
    while (!goals.empty()) {
      const auto [wanted, found] = goals.back();
      goals.pop_back();
      if (bound[wanted] == found) continue;
      if (std::exchange(bound[wanted], found) != kUnbound) return std::nullopt;
      if (pattern_.values[wanted].data &&
          !has_same_values(pattern_.values[wanted], graph_.values[found]))
        return std::nullopt;
      if (pattern_producers_[wanted] == kNoNode) continue;
      if (producers_[found] == kNoNode) return std::nullopt;
      const ir::Node& model = pattern_.nodes[pattern_producers_[wanted]];
      const ir::Node& node = graph_.nodes[producers_[found]];
      if (!is_like(model, node) || wanted - model.outputs[0] != found - node.outputs[0])
        return std::nullopt;
      for (size_t i = 0; i < node.inputs.size(); ++i)
        goals.emplace_back(model.inputs[i], node.inputs[i]);
      if (!node.op->has(ir::kCommutative)) continue;
      if (auto solved = solve(goals, bound)) return solved;
      std::swap(goals.end()[-1].second, goals.end()[-2].second);
    }
    return bound;
  }

  static bool is_like(const ir::Node& model, const ir::Node& node) {
    return model.op->name == node.op->name && model.op->traits == node.op->traits &&
           node.after.empty() && model.input_counts == node.input_counts &&
           model.attributes == node.attributes;
  }

  const Graph& pattern_;
  const Graph& graph_;
  const std::vector<uint32_t> pattern_producers_;
  const std::vector<uint32_t> producers_;
};

// Not its shapes, which only stand in for those of a match.
Graph with_numbers_folded(Graph pattern) {
  std::erase_if(pattern.nodes, [&](const ir::Node& node) {
    std::vector<ir::Array> inputs;
    for (const ValueId input : node.inputs) inputs.push_back(pattern.values[input]);
    if (!node.op->has(ir::kPure) || std::ranges::count(inputs, nullptr, &ir::Array::data) > 0)
      return false;
    const std::vector<ir::Array> outputs = evaluate(node, inputs);
    for (size_t i = 0; i < outputs.size(); ++i)
      static_cast<ir::Array&>(pattern.values[node.outputs[i]]) = outputs[i];
    return true;
  });
  return pattern;
}

void check_replacement(const Graph& replacement, std::span<const ir::Array> inputs,
                       const ir::Type& replaced) {
  replacement.check_inputs(inputs);
  if (replacement.outputs.size() != 1 || !replacement.variables.empty())
    fail(OW_INVALID_ARGUMENT, "a replacement has one output, and no variable");
  const ir::Type& type = replacement.values[replacement.outputs[0]].type;
  if (!type.agrees_with(replaced))
    fail(OW_INVALID_ARGUMENT, "the replacement gives {}, in place of {}", describe(type),
         describe(replaced));
}

// Returns its output.
ValueId splice(const Graph& replacement, const std::vector<ValueId>& inputs, const ir::Node& root,
               Graph& graph, std::vector<ir::Node>& nodes) {
  Replacements outer;
  for (ValueId id = 0; id < replacement.values.size(); ++id) {
    const ir::Value& value = replacement.values[id];
    outer.add(id, graph.add_value(value, value.name.empty() ? "" : root.name + '/' + value.name));
  }
  for (size_t i = 0; i < inputs.size(); ++i) outer.add(replacement.inputs[i], inputs[i]);
  for (const ir::Node& original : replacement.nodes) {
    ir::Node& node = nodes.emplace_back(original);
    node.name = root.name + '/' + node.name;
    outer.apply(node);
    for (ValueId& output : node.outputs) outer.apply(output);
  }
  ValueId output = replacement.outputs[0];
  outer.apply(output);
  return output;
}

}  // namespace

void PatternPass::check() const {
  const auto refuse = [&](const char* cause) {
    fail(OW_INVALID_ARGUMENT, "the pattern of the pass {} {}", name, cause);
  };
  if (pattern->outputs.size() != 1 || !pattern->variables.empty())
    refuse("must have one output, and no variable");
  Graph live = with_numbers_folded(*pattern);
  remove_dead_code(live);
  if (live.nodes.empty() || live.nodes.size() > kLargestPattern)
    refuse("must have from 1 to 256 nodes");
  for (const ValueId input : live.inputs) {
    const auto reads = [&](const ir::Node& node) {
      return std::ranges::count(node.inputs, input) > 0;
    };
    if (std::ranges::none_of(live.nodes, reads)) refuse("must use all its inputs");
  }
  if (!std::ranges::all_of(live.nodes, [](const ir::Node& node) { return node.after.empty(); }))
    refuse("must have no control edge");
}

// Matches are sought among the old nodes, which stay until they are found to be dead.
void PatternPass::operator()(Graph& graph) const {
  const Graph folded = with_numbers_folded(*pattern);
  const Matcher matcher(folded, graph);
  Replacements replacements;
  std::vector<ir::Node> nodes;
  for (const ir::Node& node : graph.nodes) {
    replacements.apply(nodes.emplace_back(node));
    for (const ValueId root : node.outputs) {
      const auto bound = matcher.match(root);
      if (!bound) continue;
      std::vector<ValueId> inputs;
      std::vector<ir::Array> arrays;
      for (const ValueId input : folded.inputs) {
        replacements.apply(inputs.emplace_back((*bound)[input]));
        arrays.push_back(graph.values[inputs.back()]);
      }
      try {
        const std::shared_ptr<const Graph> replacement = replace(arrays);
        if (!replacement) continue;
        check_replacement(*replacement, arrays, graph.values[root].type);
        replacements.add(root, splice(*replacement, inputs, node, graph, nodes));
      } catch (const Error& error) {
        fail(error.status(), "the pass {}, at {}: {}", name, describe(node), error.what());
      }
    }
  }
  graph.nodes = std::move(nodes);
  replacements.apply_to_results(graph);
}

}  // namespace opwright::passes
