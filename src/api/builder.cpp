#include "ir/builder.h"

#include "api/handles.h"
#include "ir/describe.h"
#include "oplib/graph_operator.h"
#include "ops/builtins.h"

using opwright::fail;
using opwright::api::checked;
using opwright::api::copy_of;
using opwright::api::guarded;
using opwright::api::keep_text;
using opwright::api::required;
namespace ir = opwright::ir;

struct ow_builder {
  explicit ow_builder(const char* name) : builder(name, opwright::ops::builtins().at("Cast")) {}

  ow_edge edge(ir::ValueId id) const { return {number, id}; }

  ir::ValueId id(ow_edge given, std::string_view user) const {
    if (given.builder == number && given.index < builder.graph().values.size()) return given.index;
    fail(OW_INVALID_ARGUMENT, "graph {}: {} is given a tensor from another builder",
         builder.graph().name, user);
  }

  std::vector<ir::ValueId> ids(ow_edges list, std::string_view user) const {
    std::vector<ir::ValueId> all;
    all.reserve(list.count);
    for (const ow_edge each : required(list.edges, list.count)) all.push_back(id(each, user));
    return all;
  }

  std::shared_ptr<const ir::OpDef> find(std::string_view name, bool is_built_in) const {
    if (!is_built_in && users.entries().contains(name)) return users.at(name);
    const ir::Registry& built_in = opwright::ops::builtins();
    if (built_in.entries().contains(name)) return built_in.at(name);
    // The error lists them all.
    ir::Registry all = users;
    for (const auto& [other, op] : built_in.entries()) {
      if (!all.entries().contains(other)) all.add(op);
    }
    return all.at(name);
  }

  static inline std::atomic<uint32_t> count = 0;
  const uint32_t number = ++count;
  ir::Builder builder;
  ir::Registry users;
};

namespace {

ir::AttributeValue attribute_of(const ow_value& value) {
  if (value.kind == OW_VALUE_GRAPH)
    return ir::AttributeValue(required(static_cast<const ow_graph*>(value.data)).graph);
  const bool is_single = value.kind < OW_VALUE_TEXT;
  if (value.kind == OW_VALUE_ABSENT || value.kind > OW_VALUE_GRAPH ||
      (is_single && value.count != 1) || (value.count > 0 && value.data == nullptr))
    fail(OW_INVALID_ARGUMENT, "an attribute has no proper kind, count or data");
  return ir::AttributeValue(value);
}

}  // namespace

ow_status ow_builder_create(const char* name, ow_builder** builder) {
  return guarded([&] {
    ow_builder*& result = required(builder);
    result = new ow_builder(&required(name));
  });
}

void ow_builder_destroy(ow_builder* builder) { delete builder; }

ow_status ow_builder_use(ow_builder* builder, const ow_library* library) {
  return guarded([&] {
    ir::Registry users = required(builder).users;
    for (const ow_operator& each : required(library).operators) users.add(for_graphs(*each.op));
    builder->users = std::move(users);
  });
}

ow_status ow_builder_input(ow_builder* builder, const char* name, int32_t dtype,
                           const int64_t* dims, size_t rank, ow_edge* edge) {
  return guarded([&] {
    required(dims, rank);
    ow_edge& result = required(edge);
    result = required(builder).edge(
        builder->builder.input(&required(name), {dtype, {dims, dims + rank}}));
  });
}

ow_status ow_builder_constant(ow_builder* builder, const ow_tensor* values, ow_edge* edge) {
  return guarded([&] {
    ow_edge& result = required(edge);
    result = required(builder).edge(builder->builder.constant(copy_of(checked(values))));
  });
}

ow_status ow_builder_variable(ow_builder* builder, const char* name, const ow_tensor* initial,
                              ow_edge* edge) {
  return guarded([&] {
    ow_edge& result = required(edge);
    result = required(builder).edge(
        builder->builder.variable(&required(name), copy_of(checked(initial))));
  });
}

ow_status ow_builder_number(ow_builder* builder, ow_value number, ow_edge* edge) {
  return guarded([&] {
    if (number.kind < OW_VALUE_INT || number.kind > OW_VALUE_BOOL)
      fail(OW_INVALID_ARGUMENT, "a number is an int, a float or a bool");
    constexpr int32_t kTypes[] = {OW_DTYPE_INT64, OW_DTYPE_FLOAT64, OW_DTYPE_BOOL};
    const ow_tensor scalar = ir::Type{kTypes[number.kind - OW_VALUE_INT]}.view(number.data);
    ow_edge& result = required(edge);
    result = required(builder).edge(builder->builder.number(copy_of(checked(&scalar))));
  });
}

ow_status ow_builder_add(ow_builder* builder, const ow_node* node, ow_edge* first_output,
                         size_t* output_count) {
  return guarded([&] {
    const ow_node& given = required(node);
    required(first_output);
    required(output_count);
    ir::NodeRequest request = {
        .op = required(builder).find(&required(given.op), given.is_built_in != 0),
        .name = given.name != nullptr ? given.name : "",
        .origin = given.origin != nullptr ? given.origin : ""};
    for (const ow_edges& port : required(given.inputs, given.input_count))
      request.inputs.push_back(builder->ids(port, given.op));
    for (const ow_named_value& each : required(given.attributes, given.attribute_count))
      request.attributes.emplace_back(&required(each.name), attribute_of(each.value));
    const std::vector<ir::ValueId> outputs = builder->builder.add(std::move(request));
    *first_output = builder->edge(outputs.empty() ? 0 : outputs[0]);
    *output_count = outputs.size();
  });
}

ow_status ow_builder_assign(ow_builder* builder, ow_edge variable, ow_edge value) {
  return guarded([&] {
    required(builder).builder.assign(builder->id(variable, "an assignment"),
                                     builder->id(value, "an assignment"));
  });
}

ow_status ow_builder_order(ow_builder* builder, ow_edge earlier, ow_edge later) {
  return guarded([&] {
    required(builder).builder.order(builder->id(earlier, "a control edge"),
                                    builder->id(later, "a control edge"));
  });
}

ow_status ow_builder_describe(const ow_builder* builder, ow_edge edge, ow_tensor* tensor) {
  return guarded([&] {
    required(tensor) =
        required(builder).builder.graph().values[builder->id(edge, "the builder")].view();
  });
}

ow_status ow_builder_build(ow_builder* builder, ow_edges outputs, ow_graph** graph) {
  return guarded([&] {
    ow_graph*& result = required(graph);
    result = new ow_graph{std::make_shared<ir::Graph>(
        required(builder).builder.build(builder->ids(outputs, "the list of outputs")))};
  });
}

const char* ow_built_in_operators() {
  std::string text;
  for (const auto& [name, op] : opwright::ops::builtins().entries()) {
    const std::string schema = describe(*op);
    text += schema.substr(0, schema.find('\n')) + '\n';
  }
  return keep_text(std::move(text));
}

int32_t ow_dtype_named(const char* name) {
  int32_t dtype = OW_DTYPE_UNDEFINED;
  guarded([&] { dtype = opwright::dtype_named(&required(name)); });
  return dtype;
}
