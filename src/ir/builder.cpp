#include "ir/builder.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/words.h"
#include "ir/describe.h"
#include "ir/node_call.h"
#include "ir/promotion.h"

namespace opwright::ir {
namespace {

template <typename Named>
std::string names_of(const std::vector<Named>& all) {
  std::string names;
  for (const Named& each : all) names += (names.empty() ? "" : ", ") + each.name;
  return names.empty() ? "none" : names;
}

void check_ports(NodeRequest& request) {
  const OpDef& op = *request.op;
  if (op.outputs.empty()) fail(OW_UNSUPPORTED, "an operator without outputs cannot be in a graph");
  if (request.inputs.size() > op.inputs.size()) {
    fail(OW_INVALID_ARGUMENT, "it takes {} ({}), not {}", counted(op.inputs.size(), "input"),
         names_of(op.inputs), request.inputs.size());
  }
  request.inputs.resize(op.inputs.size());
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Port& port = op.inputs[i];
    const size_t count = request.inputs[i].size();
    if (count == 0 && port.arity == OW_REQUIRED)
      fail(OW_INVALID_ARGUMENT, "the input {} is missing", port.name);
    if (count > 1 && port.arity != OW_LIST)
      fail(OW_INVALID_ARGUMENT, "the input {} takes one tensor, not {}", port.name, count);
  }
}

std::vector<AttributeValue> attributes_of(const NodeRequest& request) {
  const std::vector<Attribute>& declared = request.op->attributes;
  std::vector<AttributeValue> values(declared.size());
  for (const auto& [name, given] : request.attributes) {
    const auto found = std::ranges::find(declared, name, &Attribute::name);
    if (found == declared.end())
      fail(OW_INVALID_ARGUMENT, "it has no attribute {}. It has: {}", name, names_of(declared));
    const auto value = given.as_kind(found->fallback.kind);
    if (!value) {
      fail(OW_INVALID_ARGUMENT, "the attribute {} is {}, but takes {}", name,
           describe_kind(given.view().kind), describe_kind(found->fallback.kind));
    }
    values[found - declared.begin()] = *value;
  }
  for (size_t i = 0; i < declared.size(); ++i) {
    if (values[i].view().kind != OW_VALUE_ABSENT) continue;
    if (declared[i].is_required)
      fail(OW_INVALID_ARGUMENT, "the attribute {} is missing", declared[i].name);
    values[i] = AttributeValue(declared[i].fallback);
  }
  return values;
}

}  // namespace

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
  const char* name = ow_dtype_name(dtype);
  const AttributeValue to({OW_VALUE_TEXT, std::strlen(name), name});
  return add({cast_, {{value}}, {{cast_->attributes[0].name, to}}, {}, origin})[0];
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
    check_ports(request);
    node.attributes = attributes_of(request);
    promote_inputs(request);
    for (const std::vector<ValueId>& port : request.inputs) {
      node.inputs.insert(node.inputs.end(), port.begin(), port.end());
      node.input_counts.push_back(port.size());
    }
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
