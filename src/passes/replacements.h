#pragma once

#include <unordered_map>

#include "ir/graph.h"

namespace opwright::passes {

// Values that stand in for others, in a pass that goes through the nodes in order.
class Replacements {
 public:
  void add(ir::ValueId old, ir::ValueId fresh) { all_[old] = fresh; }

  void apply(ir::ValueId& value) const {
    if (const auto found = all_.find(value); found != all_.end()) value = found->second;
  }

  void apply(ir::Node& node) const {
    for (ir::ValueId& input : node.inputs) apply(input);
    for (ir::ValueId& earlier : node.after) apply(earlier);
  }

  void apply_to_results(ir::Graph& graph) const {
    for (ir::ValueId& output : graph.outputs) apply(output);
    for (ir::Variable& variable : graph.variables) apply(variable.next);
  }

 private:
  std::unordered_map<ir::ValueId, ir::ValueId> all_;
};

}  // namespace opwright::passes
