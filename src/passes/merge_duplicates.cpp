#include <algorithm>

#include "passes/passes.h"
#include "passes/replacements.h"

namespace opwright::passes {
namespace {

template <typename Range>
void append(std::string& key, const Range& range) {
  const uint64_t count = std::size(range);
  key.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count > 0)
    key.append(reinterpret_cast<const char*>(std::data(range)), count * sizeof *std::data(range));
}

// Large ones are weights, and seldom equal.
void merge_small_constants(const ir::Graph& graph, Replacements& replacements) {
  constexpr size_t kMostBytes = 256;
  std::unordered_map<std::string, ir::ValueId> seen;
  for (ir::ValueId id = 0; id < graph.values.size(); ++id) {
    const ir::Value& value = graph.values[id];
    if (!value.data || value.type.bytes() > kMostBytes) continue;
    std::string key(1, static_cast<char>(value.type.dtype));
    append(key, value.type.dims);
    key.append(static_cast<const char*>(value.data.get()), value.type.bytes());
    const auto [first, is_new] = seen.emplace(std::move(key), id);
    if (!is_new && value.type.is_quantised_like(graph.values[first->second].type))
      replacements.add(id, first->second);
  }
}

// Nodes with the same key may still differ in their attributes.
std::string key_of(const ir::Node& node) {
  std::vector<ir::ValueId> inputs = node.inputs;
  if (node.op->has(ir::kCommutative)) std::ranges::sort(inputs);
  std::string key = node.op->name;
  append(key, inputs);
  append(key, node.input_counts);
  for (const ir::AttributeValue& attribute : node.attributes) {
    const ow_value& value = attribute.view();
    if (value.kind == OW_VALUE_INT || value.kind == OW_VALUE_INTS)
      append(key, std::span(static_cast<const int64_t*>(value.data), value.count));
  }
  return key;
}

}  // namespace

void merge_duplicates(ir::Graph& graph) {
  Replacements replacements;
  merge_small_constants(graph, replacements);
  std::unordered_multimap<std::string, size_t> seen;
  std::vector<ir::Node> kept;
  const auto are_quantised_alike = [&](ir::ValueId a, ir::ValueId b) {
    return graph.values[a].type.is_quantised_like(graph.values[b].type);
  };
  for (ir::Node& node : graph.nodes) {
    replacements.apply(node);
    if (node.op->has(ir::kPure) && node.after.empty()) {
      std::string key = key_of(node);
      const auto [first, end] = seen.equal_range(key);
      const auto twin = std::find_if(first, end, [&](const auto& entry) {
        return kept[entry.second].attributes == node.attributes &&
               std::ranges::equal(kept[entry.second].outputs, node.outputs, are_quantised_alike);
      });
      if (twin != end) {
        for (size_t i = 0; i < node.outputs.size(); ++i)
          replacements.add(node.outputs[i], kept[twin->second].outputs[i]);
        continue;
      }
      seen.emplace(std::move(key), kept.size());
    }
    kept.push_back(std::move(node));
  }
  graph.nodes = std::move(kept);
  replacements.apply_to_results(graph);
}

}  // namespace opwright::passes
