// A node as a call of its operator.
#pragma once

#include "base/error.h"
#include "ir/graph.h"

namespace opwright::ir {

class NodeCall {
 public:
  // The inputs and then the outputs, which may be missing. It points into the node and their dims.
  NodeCall(const Node& node, std::vector<ow_tensor> tensors);
  NodeCall(const NodeCall&) = delete;
  NodeCall& operator=(const NodeCall&) = delete;

  const ow_call& call() const { return call_; }

 private:
  std::vector<ow_tensor> tensors_;
  std::vector<ow_tensors> ports_;
  std::vector<ow_value> attributes_;
  ow_call call_;
};

// Inputs may have unknown sizes, and lack their data.
std::vector<Type> infer_outputs(const Node& node, std::vector<ow_tensor> inputs);
// From what the graph knows of the node's inputs.
std::vector<Type> infer_outputs(const Node& node, const Graph& graph);
// The types of a graph's outputs, for other types of its inputs.
std::vector<Type> infer_outputs(const Graph& graph, std::span<const Type> inputs);

// Puts the node's name before the message of an Error.
template <typename Function>
auto at_node(const Node& node, Function function) {
  try {
    return function();
  } catch (const Error& error) {
    throw Error(error.status(), describe(node) + ": " + error.what(), error.hazard());
  }
}

}  // namespace opwright::ir
