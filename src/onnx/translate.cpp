// Walks a model's graphs and functions, and keeps their names apart.
#include <algorithm>
#include <utility>

#include "onnx/call.h"
#include "onnx/document.h"
#include "onnx/tensors.h"

namespace opwright::onnx {
namespace {

// An Error whose message names its node already.
struct NodeError : Error {
  using Error::Error;
};

struct Translator {
  const Document& document;
  Writer& root;
  TensorReader tensors;
};

ir::Setting setting_for_user(std::string_view name, const AttributeProto& attribute) {
  using enum AttributeProto::Kind;
  const std::string key(name);
  if (attribute.kind == kInt) return {key, attribute.wholes[0]};
  if (attribute.kind == kFloat) return {key, attribute.reals[0]};
  if (attribute.kind == kString) return {key, attribute.texts[0]};
  if (attribute.kind == kInts) return {key, attribute.wholes};
  if (attribute.kind == kFloats)
    return {key,
            ir::AttributeValue({OW_VALUE_FLOATS, attribute.reals.size(), attribute.reals.data()})};
  fail(OW_UNSUPPORTED, "a custom operator cannot take an attribute of the kind of {}", name);
}

Values call_users_operator(const std::shared_ptr<const ir::OpDef>& op, const Call& call) {
  const std::vector<size_t> port_of = ir::ports_in_order(*op, call.inputs.size());
  std::vector<Values> ports(op->inputs.size());
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.has(i)) ports[port_of[i]].push_back(call[i]);
  }
  ir::Settings settings;
  for (const auto& [name, attribute] : call.attributes)
    settings.push_back(setting_for_user(name, *attribute));
  return call.surroundings.writer().add(op, ports, std::move(settings));
}

// The names of one graph, or of one call of a function.
class Scope final : public Surroundings {
 public:
  Scope(Translator& translator, const Scope* outer, const Call* caller,
        std::optional<int64_t> opset, int depth)
      : translator_(translator), outer_(outer), caller_(caller), opset_(opset), depth_(depth) {
    if (depth > kDeepestNesting)
      fail(OW_UNSUPPORTED,
           "its graphs and functions are nested more than {} deep, or a function calls itself",
           kDeepestNesting);
  }
  virtual ~Scope() = default;

  Writer& writer() const override { return translator_.root.innermost(); }
  ir::Array read(const TensorProto& tensor) override { return translator_.tensors.read(tensor); }

  Values run(const GraphProto& graph, const Values& inputs) override {
    if (inputs.size() != graph.inputs.size())
      refuse("its graph takes {} inputs, and is given {}", graph.inputs.size(), inputs.size());
    Scope inner(translator_, this, caller_, opset_, depth_ + 1);
    for (size_t i = 0; i < inputs.size(); ++i) inner.define(graph.inputs[i].port.name, inputs[i]);
    return inner.run_here(graph);
  }

  void define(std::string_view name, Value value) { names_[name] = std::move(value); }

  Values run_here(const GraphProto& graph) {
    for (const TensorProto& tensor : graph.initializers)
      names_.try_emplace(tensor.name, writer().constant(read(tensor)));
    add_all(graph.nodes);
    Values outputs;
    for (const ValueInfo& output : graph.outputs) outputs.push_back(look_up(output.port.name));
    return outputs;
  }

 private:
  Value look_up(std::string_view name) const {
    if (name.empty()) return {};
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    if (outer_ == nullptr) refuse("nothing gives the value '{}' before it is used", name);
    return outer_->look_up(name);
  }

  // The standard asks for sorted nodes, but tools that edit graphs often leave them unsorted.
  void add_all(const std::vector<NodeProto>& nodes) {
    std::unordered_map<std::string_view, size_t> givers;
    for (size_t i = nodes.size(); i-- > 0;) {
      for (const std::string_view name : nodes[i].outputs) givers[name] = i;
    }
    givers.erase("");
    std::vector<bool> are_begun(nodes.size());
    std::vector<std::pair<size_t, size_t>> path;  // a node, and how many of its inputs are seen to
    const auto begin = [&](size_t index) {
      if (!are_begun[index]) path.emplace_back(index, 0);
      are_begun[index] = true;
    };
    for (size_t root = 0; root < nodes.size(); ++root) {
      for (begin(root); !path.empty();) {
        const NodeProto& node = nodes[path.back().first];
        if (const size_t next = path.back().second++; next == node.inputs.size()) {
          add(node);
          path.pop_back();
        } else if (const auto giver = givers.find(node.inputs[next]); giver != givers.end()) {
          begin(giver->second);
        }
      }
    }
  }

  void add(const NodeProto& node) {
    const std::string_view name =
        node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name;
    const std::string origin = fmt::format("{} '{}'", node.op, name);
    const std::string outer_origin = std::exchange(writer().origin(), origin);
    try {
      writer().count_step();
      const Values outputs = translate(call_of(node));
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (node.outputs[i].empty()) continue;
        if (i >= outputs.size()) fail(OW_UNSUPPORTED, "its output {} is not supported", i);
        define(node.outputs[i], outputs[i]);
      }
    } catch (const NodeError&) {
      throw;
    } catch (const Error& error) {
      // The node that it was to become is of no use to the reader.
      std::string_view cause = error.what();
      if (const size_t place = cause.find(origin + "): "); place != std::string_view::npos)
        cause.remove_prefix(place + origin.size() + 3);
      throw NodeError(error.status(), fmt::format("{}: {}", origin, cause));
    }
    writer().origin() = outer_origin;
  }

  Call call_of(const NodeProto& node) {
    Call call = {node, opset_.value_or(0), {}, {}, *this};
    for (const std::string_view name : node.inputs) call.inputs.push_back(look_up(name));
    for (const AttributeProto& attribute : node.attributes) {
      const AttributeProto* found = attribute.reference.empty() ? &attribute
                                    : caller_ != nullptr        ? caller_->find(attribute.reference)
                                                                : nullptr;
      if (found != nullptr) call.attributes.emplace_back(attribute.name, found);
    }
    return call;
  }

  Values translate(Call call) {
    if (const auto op = translator_.document.users_operator_for(call.node))
      return call_users_operator(op, call);
    if (const FunctionProto* function = translator_.document.function_for(call.node))
      return expand(*function, std::move(call));
    const auto found = translations().find(call.node.op);
    if (found == translations().end() || !call.node.domain.empty())
      fail(OW_UNSUPPORTED, "the operator is not supported");
    if (!opset_) refuse("the model names no opset, so it may be cut short");
    return found->second.translate(call);
  }

  Values expand(const FunctionProto& function, Call call) {
    const NodeProto& signature = function.signature;
    for (const AttributeProto& fallback : signature.attributes)
      call.attributes.emplace_back(fallback.name, &fallback);
    Scope inner(translator_, nullptr, &call, function.opset ? function.opset : opset_, depth_ + 1);
    for (size_t i = 0; i < signature.inputs.size(); ++i)
      inner.define(signature.inputs[i], call.has(i) ? call.inputs[i] : Value());
    inner.add_all(function.nodes);
    Values outputs;
    for (const std::string_view name : signature.outputs) outputs.push_back(inner.look_up(name));
    return outputs;
  }

  Translator& translator_;
  const Scope* outer_;
  const Call* caller_;
  std::optional<int64_t> opset_;
  int depth_;
  std::unordered_map<std::string_view, Value> names_;
};

}  // namespace

ir::Graph Document::translate(std::span<const ir::Array> given) const {
  Writer writer(model_.graph.name.empty() ? "model" : std::string(model_.graph.name));
  Translator translator = {*this, writer, {bytes_, path_}};
  Scope scope(translator, nullptr, nullptr, model_.opset, 0);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Value input = writer.input(inputs_[i].port.name, given[i].type);
    scope.define(inputs_[i].port.name, given[i].data ? writer.constant(given[i]) : input);
  }
  return writer.build(scope.run_here(model_.graph));
}

}  // namespace opwright::onnx
