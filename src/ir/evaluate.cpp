#include "ir/evaluate.h"

#include "ir/node_call.h"

namespace opwright::ir {

std::vector<Array> evaluate(const Node& node, std::span<const Array> inputs) {
  if (node.op->control) {
    return node.op->control(node, inputs, [&](size_t attribute, std::span<const Array> arguments) {
      return evaluate(*node.attributes[attribute].graph(), arguments);
    });
  }
  std::vector<ow_tensor> tensors;
  for (const Array& input : inputs) tensors.push_back(input.view());
  std::vector<Array> outputs;
  for (Type& type : infer_outputs(node, tensors)) outputs.push_back(Array::make(std::move(type)));
  for (const Array& output : outputs) tensors.push_back(output.view());
  node.op->reference(NodeCall(node, std::move(tensors)).call());
  return outputs;
}

std::vector<Array> evaluate(const Graph& graph, std::span<const Array> inputs) {
  graph.check_inputs(inputs);
  std::vector<Array> values(graph.values.begin(), graph.values.end());
  for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i]] = inputs[i];
  for (const Variable& variable : graph.variables) values[variable.current] = variable.initial;
  const auto arrays_of = [&](const std::vector<ValueId>& ids) {
    std::vector<Array> arrays;
    arrays.reserve(ids.size());
    for (const ValueId id : ids) arrays.push_back(values[id]);
    return arrays;
  };
  for (const Node& node : graph.nodes) {
    std::vector<Array> outputs =
        at_node(node, [&] { return evaluate(node, arrays_of(node.inputs)); });
    for (size_t i = 0; i < outputs.size(); ++i) values[node.outputs[i]] = std::move(outputs[i]);
  }
  return arrays_of(graph.outputs);
}

}  // namespace opwright::ir
