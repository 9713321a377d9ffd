#include "onnx/document.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "base/log.h"
#include "onnx/call.h"

namespace opwright::onnx {
namespace {

constexpr int64_t kNewestOpset = 29;

std::string name_of(const NodeProto& node) {
  return node.domain.empty() ? std::string(node.op) : fmt::format("{}.{}", node.domain, node.op);
}

std::vector<formats::ModelPort> ports_of(const std::vector<ValueInfo>& all) {
  std::vector<formats::ModelPort> ports;
  ports.reserve(all.size());
  for (const ValueInfo& each : all) ports.push_back(each.port);
  return ports;
}

bool takes(const Translation& translation, std::string_view attribute) {
  return fmt::format(" {} ", translation.attributes).find(fmt::format(" {} ", attribute)) !=
         std::string::npos;
}

}  // namespace

Document::Document(formats::Bytes bytes, std::string path, ir::Registry users)
    : bytes_(std::move(bytes)),
      path_(std::move(path)),
      users_(std::move(users)),
      model_(parse_model(bytes_.all())) {
  // External data may be read after the working folder has changed.
  if (!path_.empty()) path_ = std::filesystem::absolute(path_).string();
  std::unordered_set<std::string_view> constants;
  for (const TensorProto& tensor : model_.graph.initializers) constants.insert(tensor.name);
  for (const ValueInfo& input : model_.graph.inputs) {
    if (!constants.contains(input.port.name)) inputs_.push_back(input);
  }
  for (size_t i = 0; i < model_.functions.size(); ++i) {
    const NodeProto& signature = model_.functions[i].signature;
    functions_[{signature.domain, signature.op, signature.overload}] = i;
  }
  if (model_.opset > kNewestOpset)
    log(OW_LOG_WARNING,
        "the model has opset {}, and is read as one of {}, the newest that opwright knows",
        *model_.opset, kNewestOpset);
}

std::vector<formats::ModelPort> Document::inputs() const { return ports_of(inputs_); }
std::vector<formats::ModelPort> Document::outputs() const { return ports_of(model_.graph.outputs); }

const FunctionProto* Document::function_for(const NodeProto& node) const {
  const auto found = functions_.find({node.domain, node.op, node.overload});
  return found != functions_.end() ? &model_.functions[found->second] : nullptr;
}

std::shared_ptr<const ir::OpDef> Document::users_operator_for(const NodeProto& node) const {
  const bool is_standard = node.domain.empty() && translations().contains(node.op);
  return !is_standard && users_.entries().contains(node.op) ? users_.at(node.op) : nullptr;
}

// A function is visited once, however often it is called.
void Document::for_each_node(const std::function<void(const NodeProto&)>& visit) const {
  std::vector<const std::vector<NodeProto>*> lists = {&model_.graph.nodes};
  std::unordered_set<const FunctionProto*> seen;
  while (!lists.empty()) {
    const std::vector<NodeProto>& nodes = *lists.back();
    lists.pop_back();
    for (const NodeProto& node : nodes) {
      const FunctionProto* function = users_operator_for(node) ? nullptr : function_for(node);
      if (function == nullptr) visit(node);
      if (function != nullptr && seen.insert(function).second) lists.push_back(&function->nodes);
      for (const AttributeProto& attribute : node.attributes) {
        if (attribute.graph) lists.push_back(&attribute.graph->nodes);
      }
    }
  }
}

std::map<std::string, size_t> Document::operators() const {
  std::map<std::string, size_t> counts;
  for_each_node([&](const NodeProto& node) { ++counts[name_of(node)]; });
  return counts;
}

std::vector<std::string> Document::unsupported() const {
  std::set<std::string> lacks;
  for_each_node([&](const NodeProto& node) {
    if (users_operator_for(node)) return;
    const auto found = translations().find(node.op);
    if (!node.domain.empty() || found == translations().end()) {
      lacks.insert("the operator " + name_of(node));
      return;
    }
    for (const AttributeProto& attribute : node.attributes) {
      if (!takes(found->second, attribute.name))
        lacks.insert(fmt::format("the attribute {} of {}", attribute.name, node.op));
    }
  });
  for (const auto* ports : {&inputs_, &model_.graph.outputs}) {
    for (const ValueInfo& each : *ports) {
      if (!each.unsupported_type.empty())
        lacks.insert(fmt::format("the {} {}, which is {}", ports == &inputs_ ? "input" : "output",
                                 each.port.name, each.unsupported_type));
    }
  }
  return {lacks.begin(), lacks.end()};
}

std::string describe_translations() {
  std::string text = "| Operator | Attributes | Limits |\n|---|---|---|\n";
  for (const auto& [name, each] : translations())
    text += fmt::format("| `{}` | {} | {} |\n", name, each.attributes, each.limits);
  return text;
}

}  // namespace opwright::onnx
