#include "ir/builder.h"

#include <algorithm>

#include "base/elements.h"
#include "ir/node_call.h"
#include "ir/promotion.h"

namespace opwright::ir {

Builder::Builder(std::string name, std::shared_ptr<const OpDef> cast)
    : graph_{.name = std::move(name)}, cast_(std::move(cast)) {}

ValueId Builder::add_named(const std::string& name, Type type) {
  if (name.empty() || !names_.insert(name).second)
    fail(OW_INVALID_ARGUMENT, "graph {}: the name '{}' is empty or taken", graph_.name, name);
  return graph_.add_value({std::move(type)}, name);
}

ValueId Builder::input(const std::string& name, Type type) {
  if (type.dims.size() > OW_MAX_RANK ||
      std::ranges::any_of(type.dims, [](int64_t size) { return size < kUnknown; })) {
    fail(OW_INVALID_ARGUMENT, "the input {} is {}, but a shape has up to {} sizes, of -1 or more",
         name, describe(type), int{OW_MAX_RANK});
  }
  if (ow_dtype_bits(type.dtype) == 0)
    fail(OW_INVALID_ARGUMENT, "the input {} has no known data type", name);
  if (type.is_static()) type.bytes();
  return graph_.inputs.emplace_back(add_named(name, std::move(type)));
}

ValueId Builder::constant(Array array) { return graph_.add_value(std::move(array)); }

ValueId Builder::number(Array scalar) {
  return *numbers_.insert(constant(std::move(scalar))).first;
}

ValueId Builder::variable(const std::string& name, Array initial) {
  const ValueId id = add_named(name, initial.type);
  graph_.variables.push_back({id, id, std::move(initial)});
  return id;
}

void Builder::assign(ValueId variable, ValueId value) {
  const auto found = std::ranges::find(graph_.variables, variable, &Variable::current);
  if (found == graph_.variables.end())
    fail(OW_INVALID_ARGUMENT, "only a variable can be assigned to");
  const std::string name = graph_.values[variable].name;
  const Type& type = found->initial.type;
  if (found->next != variable)
    fail(OW_INVALID_ARGUMENT, "the variable {} is assigned to twice", name);
  if (numbers_.contains(value))
    value = as_type(value, promote_with_number(type.dtype, graph_.values[value].type.dtype), {});
  if (!type.agrees_with(graph_.values[value].type)) {
    fail(OW_INVALID_ARGUMENT, "the variable {} is {}, and cannot take {}", name, describe(type),
         describe(graph_.values[value].type));
  }
  found->next = value;
}

ValueId Builder::as_type(ValueId value, int32_t dtype, const std::string& origin) {
  if (numbers_.contains(value)) return constant(number_as(graph_.values[value], dtype));
  if (graph_.values[value].type.dtype == dtype) return value;
  return add(
      {cast_, {{value}}, {{cast_->attributes[0].name, ow_dtype_name(dtype)}}, {}, origin})[0];
}

ValueId Builder::as_tensor(ValueId value) {
  if (!numbers_.contains(value)) return value;
  return as_type(value, promote_with_number(OW_DTYPE_UNDEFINED, graph_.values[value].type.dtype),
                 {});
}

void Builder::promote_inputs(NodeRequest& request) {
  const OpDef& op = *request.op;
  std::vector<ValueId*> promoted;
  for (size_t port = 0; port < op.inputs.size(); ++port) {
    for (ValueId& value : request.inputs[port]) {
      if (op.inputs[port].is_promoted) {
        promoted.push_back(&value);
      } else {
        value = as_tensor(value);
      }
    }
  }
  int32_t common = OW_DTYPE_UNDEFINED;
  for (const ValueId* value : promoted) {
    const int32_t dtype = graph_.values[*value].type.dtype;
    if (kind_of(dtype) == Kind::kNone)
      fail(OW_UNSUPPORTED, "it does not take {}", ow_dtype_name(dtype));
    if (!numbers_.contains(*value)) common = promote(common, dtype);
  }
  for (const ValueId* value : promoted) {
    if (numbers_.contains(*value))
      common = promote_with_number(common, graph_.values[*value].type.dtype);
  }
  if (op.has(kPromotesToReal)) common = promote_with_number(common, OW_DTYPE_FLOAT64);
  for (ValueId* value : promoted) *value = as_type(*value, common, request.origin);
}

std::vector<ValueId> Builder::add(NodeRequest request) {
  if (names_.contains(request.name))
    fail(OW_INVALID_ARGUMENT, "graph {}: the name '{}' is taken", graph_.name, request.name);
  Node node = {request.op, request.name, request.origin};
  const auto make_up_name = [&] {
    if (!request.name.empty()) return;
    node.name = fmt::format("{}_{}", node.op->name, graph_.nodes.size());
    while (names_.contains(node.name)) node.name += '_';
  };
  make_up_name();
  const std::vector<Type> types = at_node(node, [&] {
    complete_ports(*node.op, request.inputs);
    node.attributes = attributes_for(*node.op, request.attributes);
    promote_inputs(request);
    node.set_inputs(request.inputs);
    return infer_outputs(node, graph_);
  });
  make_up_name();
  names_.insert(node.name);
  producers_.resize(graph_.values.size(), kNoNode);
  for (size_t i = 0; i < types.size(); ++i) {
    node.outputs.push_back(
        graph_.add_value({types[i]}, i == 0 ? node.name : fmt::format("{}:{}", node.name, i)));
    producers_.push_back(graph_.nodes.size());
  }
  return graph_.nodes.emplace_back(std::move(node)).outputs;
}

void Builder::order(ValueId earlier, ValueId later) {
  producers_.resize(graph_.values.size(), kNoNode);
  if (producers_[earlier] == kNoNode || producers_[later] == kNoNode)
    fail(OW_INVALID_ARGUMENT,
         "a control edge joins the results of nodes, not inputs, constants or variables");
  graph_.nodes[producers_[later]].after.push_back(earlier);
}

Graph Builder::build(std::vector<ValueId> outputs) {
  for (ValueId& output : outputs) output = as_tensor(output);
  Graph built = graph_;
  built.outputs = std::move(outputs);
  if (built.results().empty())
    fail(OW_INVALID_ARGUMENT, "graph {} has no output, and assigns to no variable", built.name);
  sort_nodes(built);
  return built;
}

}  // namespace opwright::ir
