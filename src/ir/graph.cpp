#include "ir/graph.h"

#include <algorithm>

#include "base/error.h"
#include "base/words.h"

namespace opwright::ir {
namespace {

struct Visit {
  uint32_t node;
  size_t edges_seen = 0;
};

[[noreturn]] void refuse_cycle(const Graph& graph, const std::vector<Visit>& path, uint32_t first) {
  constexpr size_t kMostNamed = 8;
  std::string names;
  auto step = std::ranges::find(path, first, &Visit::node);
  for (size_t named = 0; step != path.end() && named < kMostNamed; ++step, ++named)
    names += describe(graph.nodes[step->node]) + " waits for ";
  fail(OW_INVALID_ARGUMENT, "graph {} has a cycle: {}{}{}", graph.name, names,
       step != path.end() ? "others, and they for " : "", graph.nodes[first].name);
}

}  // namespace

std::vector<std::vector<ValueId>> Node::ports() const {
  std::vector<std::vector<ValueId>> by_port;
  auto next = inputs.begin();
  for (const uint32_t count : input_counts) {
    by_port.emplace_back(next, next + count);
    next += count;
  }
  return by_port;
}

void Node::set_inputs(const std::vector<std::vector<ValueId>>& by_port) {
  inputs.clear();
  input_counts.clear();
  for (const std::vector<ValueId>& port : by_port) {
    inputs.insert(inputs.end(), port.begin(), port.end());
    input_counts.push_back(port.size());
  }
}

std::string describe(const Node& node) {
  return fmt::format("node {} ({}{}{})", node.name, node.op->name,
                     node.origin.empty() ? "" : ", from ", node.origin);
}

ValueId Graph::add_value(Array array, std::string value_name) {
  values.push_back({std::move(array), std::move(value_name)});
  return values.size() - 1;
}

std::vector<ValueId> Graph::sources() const {
  std::vector<ValueId> all = inputs;
  for (const Variable& variable : variables) all.push_back(variable.current);
  return all;
}

std::vector<ValueId> Graph::results() const {
  std::vector<ValueId> all = outputs;
  for (const Variable& variable : variables) {
    if (variable.next != variable.current) all.push_back(variable.next);
  }
  return all;
}

std::vector<uint32_t> Graph::producers() const {
  std::vector<uint32_t> found(values.size(), kNoNode);
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const ValueId output : nodes[index].outputs) found[output] = index;
  }
  return found;
}

void Graph::check_inputs(std::span<const Array> given) const {
  if (given.size() != inputs.size()) {
    std::string names;
    for (const ValueId input : inputs) names += (names.empty() ? " (" : ", ") + values[input].name;
    fail(OW_INVALID_ARGUMENT, "graph {} takes {}{}{}, not {}", name,
         counted(inputs.size(), "input"), names, names.empty() ? "" : ")", given.size());
  }
  for (size_t i = 0; i < given.size(); ++i) {
    const Value& input = values[inputs[i]];
    if (input.type.agrees_with(given[i].type)) continue;
    fail(OW_INVALID_ARGUMENT, "graph {}: the input {} takes {}, not {}", name, input.name,
         describe(input.type), describe(given[i].type));
  }
}

// Depth first, on a stack of its own, since graphs are deep.
void sort_nodes(Graph& graph) {
  enum State : uint8_t { kNew, kOpen, kPlaced };
  const std::vector<uint32_t> producers = graph.producers();
  std::vector<State> states(graph.nodes.size(), kNew);
  std::vector<uint32_t> order;
  std::vector<Visit> path;
  const auto enter = [&](uint32_t node) {
    if (node == kNoNode || states[node] == kPlaced) return;
    if (states[node] == kOpen) refuse_cycle(graph, path, node);
    states[node] = kOpen;
    path.push_back({node});
  };
  for (uint32_t root = 0; root < graph.nodes.size(); ++root) {
    for (enter(root); !path.empty();) {
      const Node& node = graph.nodes[path.back().node];
      const size_t edge = path.back().edges_seen++;
      if (edge < node.inputs.size() + node.after.size()) {
        enter(producers[edge < node.inputs.size() ? node.inputs[edge]
                                                  : node.after[edge - node.inputs.size()]]);
        continue;
      }
      states[path.back().node] = kPlaced;
      order.push_back(path.back().node);
      path.pop_back();
    }
  }
  std::vector<Node> sorted;
  sorted.reserve(order.size());
  for (const uint32_t index : order) sorted.push_back(std::move(graph.nodes[index]));
  graph.nodes = std::move(sorted);
}

}  // namespace opwright::ir
