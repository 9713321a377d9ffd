#include "ir/node_call.h"

namespace opwright::ir {

NodeCall::NodeCall(const Node& node, std::vector<ow_tensor> tensors)
    : tensors_(std::move(tensors)) {
  ports_.reserve(node.op->port_count());
  const ow_tensor* next = tensors_.data();
  for (const uint32_t count : node.input_counts) {
    ports_.push_back({next, count});
    next += count;
  }
  const size_t outputs = tensors_.size() - node.inputs.size();
  for (const Port& port : node.op->outputs) {
    ports_.push_back({next, port.arity == OW_LIST ? outputs : std::min<size_t>(outputs, 1)});
    next += ports_.back().count;
  }
  attributes_.reserve(node.attributes.size());
  for (const AttributeValue& attribute : node.attributes) attributes_.push_back(attribute.view());
  call_ = {ports_.data(), attributes_.data(), ports_.data() + node.input_counts.size()};
}

std::vector<Type> infer_outputs(const Node& node, std::vector<ow_tensor> inputs) {
  std::vector<Type> types = node.op->infer_types(NodeCall(node, std::move(inputs)).call());
  for (const Type& type : types) {
    if (type.dims.size() > OW_MAX_RANK)
      fail(OW_INVALID_ARGUMENT, "its result has rank {}, but the highest is {}", type.dims.size(),
           int{OW_MAX_RANK});
    if (type.is_static()) type.bytes();
  }
  return types;
}

std::vector<Type> infer_outputs(const Node& node, const Graph& graph) {
  std::vector<ow_tensor> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(graph.values[input].view());
  return infer_outputs(node, std::move(inputs));
}

std::vector<Type> infer_outputs(const Graph& graph, std::span<const Type> inputs) {
  std::vector<Array> given;
  for (const Type& type : inputs) given.push_back({type});
  graph.check_inputs(given);
  Graph typed = {.values = graph.values};
  for (size_t i = 0; i < inputs.size(); ++i) typed.values[graph.inputs[i]].type = inputs[i];
  for (const Node& node : graph.nodes) {
    const std::vector<Type> types = at_node(node, [&] { return infer_outputs(node, typed); });
    for (size_t i = 0; i < types.size(); ++i) typed.values[node.outputs[i]].type = types[i];
  }
  std::vector<Type> outputs;
  for (const ValueId output : graph.outputs) outputs.push_back(typed.values[output].type);
  return outputs;
}

}  // namespace opwright::ir
