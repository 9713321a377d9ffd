// An ONNX file, and its translation into a graph.
#pragma once

#include <map>

#include "formats/bytes.h"
#include "onnx/proto.h"
#include "onnx/writer.h"

namespace opwright::onnx {

// Immutable.
class Document {
 public:
  // `path` is empty for a model from memory. `users` has the custom operators.
  Document(formats::Bytes bytes, std::string path, ir::Registry users);

  // Inputs that have an initializer are constants, and not among these.
  std::vector<formats::ModelPort> inputs() const;
  std::vector<formats::ModelPort> outputs() const;
  // How many nodes each operator has, in all graphs and in the functions that they call.
  std::map<std::string, size_t> operators() const;
  // Each operator, attribute and type that we lack, once.
  std::vector<std::string> unsupported() const;

  // For inputs of these types. Those that have values are constants in it, but stay its inputs.
  // Throws Unsettled if it needs more of them.
  ir::Graph translate(std::span<const ir::Array> given) const;

  // Null where the model defines none for the node.
  const FunctionProto* function_for(const NodeProto& node) const;
  // Null unless it is a user's.
  std::shared_ptr<const ir::OpDef> users_operator_for(const NodeProto& node) const;

 private:
  void for_each_node(const std::function<void(const NodeProto&)>& visit) const;

  formats::Bytes bytes_;
  std::string path_;
  ir::Registry users_;
  ModelProto model_;
  std::vector<ValueInfo> inputs_;
  std::map<std::array<std::string_view, 3>, size_t> functions_;
};

// A table in Markdown.
std::string describe_translations();

}  // namespace opwright::onnx
