// The one form of all graphs, whoever builds them.
#pragma once

#include "ir/attribute_value.h"
#include "ir/op_def.h"

namespace opwright::ir {

// An index into a graph's values.
using ValueId = uint32_t;
inline constexpr uint32_t kNoNode = UINT32_MAX;

struct Node {
  std::shared_ptr<const OpDef> op;
  std::string name;
  std::string origin;  // the line that built it, if that is known
  std::vector<ValueId> inputs;
  std::vector<uint32_t> input_counts;      // how many of them each port has
  std::vector<AttributeValue> attributes;  // one for each of the operator's
  std::vector<ValueId> outputs;
  std::vector<ValueId> after;  // control edges: it waits for the nodes that give these

  // By port.
  std::vector<std::vector<ValueId>> ports() const;
  void set_inputs(const std::vector<std::vector<ValueId>>& by_port);

  // Calls visit(value) for the inputs of the ports with that flag.
  template <typename Visit>
  void for_each_input(ow_port_flag flag, Visit visit) const {
    for (size_t port = 0, next = 0; port < input_counts.size(); next += input_counts[port++]) {
      if (!op->inputs[port].has(flag)) continue;
      for (size_t i = 0; i < input_counts[port]; ++i) visit(inputs[next + i]);
    }
  }
};

// As "node add_3 (Add, from model.py:12)".
std::string describe(const Node& node);

// Only a constant has data.
struct Value : Array {
  std::string name;
};

// It keeps its value from one run to the next.
struct Variable {
  ValueId current;
  ValueId next;  // the same if nothing is assigned
  Array initial;
};

struct Graph {
  std::string name;
  std::vector<Value> values;
  std::vector<Node> nodes;  // each behind those that it waits for
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<Variable> variables;

  ValueId add_value(Array array, std::string value_name = {});
  // The inputs and then the variables, and the outputs and then the assigned values.
  std::vector<ValueId> sources() const;
  std::vector<ValueId> results() const;
  // For each value, the index of its node, or kNoNode.
  std::vector<uint32_t> producers() const;
  // Throws unless the arrays fit the inputs.
  void check_inputs(std::span<const Array> given) const;
};

// Restores the order of the nodes. Throws if they form a cycle.
void sort_nodes(Graph& graph);

}  // namespace opwright::ir
