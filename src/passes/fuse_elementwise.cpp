#include <map>

#include "ops/builtins.h"
#include "passes/passes.h"

namespace opwright::passes {
namespace {

using ir::kNoNode;

// Its intermediate blocks stay in the first-level cache.
constexpr size_t kLargestGroup = 32;
constexpr uint32_t kSeveralGroups = kNoNode - 1;

// For each node, the last node of its group. A node joins the group that holds all its users.
std::vector<uint32_t> find_roots(const ir::Graph& graph) {
  std::vector<uint32_t> roots(graph.nodes.size());
  std::vector<uint32_t> sizes(graph.nodes.size());
  std::vector<uint32_t> used_by(graph.values.size(), kNoNode);
  for (const ir::ValueId result : graph.results()) used_by[result] = kSeveralGroups;
  const auto dims_of = [&](size_t node) -> const ir::Dims& {
    return graph.values[graph.nodes[node].outputs[0]].type.dims;
  };
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const ir::Node& node = graph.nodes[index];
    const bool fuses = node.op->has(ir::kElementwise) && node.after.empty();
    const uint32_t group = used_by[node.outputs[0]];
    const bool joins = fuses && group < kSeveralGroups && sizes[group] < kLargestGroup &&
                       dims_of(index) == dims_of(group);
    const uint32_t root = roots[index] = joins ? group : index;
    ++sizes[root];
    for (const ir::ValueId input : node.inputs)
      used_by[input] =
          fuses && (used_by[input] == kNoNode || used_by[input] == root) ? root : kSeveralGroups;
    for (const ir::ValueId earlier : node.after) used_by[earlier] = kSeveralGroups;
  }
  return roots;
}

ir::Node fuse(const ir::Graph& graph, std::vector<ir::Node> members) {
  ir::Node fused = {.op = ops::fused_elementwise(),
                    .name = members.back().name,
                    .origin = members.back().origin,
                    .outputs = members.back().outputs};
  auto body = std::make_shared<ir::Graph>(ir::Graph{.name = fused.name});
  std::map<ir::ValueId, ir::ValueId> inner;
  const auto add_value = [&](ir::ValueId outer) {
    const ir::Value& value = graph.values[outer];
    return inner[outer] = body->add_value(
               {value.type},
               value.name.empty() ? "constant:" + std::to_string(fused.inputs.size()) : value.name);
  };
  for (ir::Node& member : members) {
    for (ir::ValueId& input : member.inputs) {
      if (!inner.contains(input)) {
        body->inputs.push_back(add_value(input));
        fused.inputs.push_back(input);
      }
      input = inner[input];
    }
    member.outputs[0] = add_value(member.outputs[0]);
  }
  body->outputs = members.back().outputs;
  body->nodes = std::move(members);
  fused.input_counts = {static_cast<uint32_t>(fused.inputs.size())};
  fused.attributes.emplace_back(std::move(body));
  return fused;
}

}  // namespace

void fuse_elementwise(ir::Graph& graph) {
  const std::vector<uint32_t> roots = find_roots(graph);
  std::map<uint32_t, std::vector<ir::Node>> open;
  std::vector<ir::Node> nodes;
  for (size_t index = 0; index < roots.size(); ++index) {
    open[roots[index]].push_back(std::move(graph.nodes[index]));
    if (roots[index] != index) continue;
    std::vector<ir::Node> members = std::move(open.extract(index).mapped());
    nodes.push_back(members.size() == 1 ? std::move(members[0]) : fuse(graph, std::move(members)));
  }
  graph.nodes = std::move(nodes);
}

}  // namespace opwright::passes
