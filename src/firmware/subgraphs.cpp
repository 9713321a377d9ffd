#include "firmware/subgraphs.h"

#include <map>

namespace opwright::firmware {
namespace {

using Copies = std::map<std::shared_ptr<const ir::Graph>, ir::AttributeValue>;

void descend(ir::Graph& graph, const std::function<void(ir::Graph&)>& change, Copies& copies) {
  for (ir::Node& node : graph.nodes) {
    for (ir::AttributeValue& attribute : node.attributes) {
      const std::shared_ptr<const ir::Graph> old = attribute.graph();
      if (!old) continue;
      if (!copies.contains(old)) {
        auto copy = std::make_shared<ir::Graph>(*old);
        descend(*copy, change, copies);
        copies.emplace(old, ir::AttributeValue(std::move(copy)));
      }
      attribute = copies.at(old);
    }
  }
  change(graph);
}

}  // namespace

void change_each_graph(ir::Graph& graph, const std::function<void(ir::Graph&)>& change) {
  Copies copies;
  descend(graph, change, copies);
}

}  // namespace opwright::firmware
