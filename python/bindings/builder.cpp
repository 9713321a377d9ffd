#include "opwright/cpp/builder.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "errors.h"
#include "graphs.h"
#include "values.h"

namespace opwright::python {
namespace {

// The builder converts it to the kind that the operator declares.
ow::Attribute attribute_of(nb::handle object, const std::string& role) {
  if (nb::isinstance<ow::Graph>(object)) return nb::cast<ow::Graph>(object);
  if (nb::isinstance<nb::str>(object)) return nb::cast<std::string>(object);
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  const auto store = std::make_shared<ValueStore>();
  for (const uint32_t kind :
       {OW_VALUE_INTS, OW_VALUE_FLOATS, OW_VALUE_INT_LISTS, OW_VALUE_INT, OW_VALUE_FLOAT}) {
    const ow_value value = store->read(object, kind);
    if (value.kind != OW_VALUE_ABSENT) return {value, store};
  }
  raise("InvalidArgumentError", role +
                                    " takes a number, a text, a list of numbers or a graph, not " +
                                    nb::repr(object).c_str());
}

std::vector<ow::Value> add_node(const ow::GraphBuilder& builder, const std::string& op,
                                const std::vector<std::vector<ow::Value>>& ports,
                                const nb::dict& named, const std::string& name,
                                const std::string& origin, bool is_built_in) {
  ow::Attributes attributes;
  for (const auto [key, value] : named) {
    const auto text = nb::cast<std::string>(key);
    attributes.emplace_back(
        text, attribute_of(value, std::string(op).append(": the attribute ").append(text)));
  }
  return builder.op(op, {ports.begin(), ports.end()}, attributes, {name, origin, is_built_in});
}

int32_t dtype_named(const std::string& name) {
  const int32_t dtype = ow_dtype_named(name.c_str());
  if (dtype == OW_DTYPE_UNDEFINED) check(OW_INVALID_ARGUMENT);
  return dtype;
}

}  // namespace

void bind_builder(nb::module_& module) {
  using ow::GraphBuilder;
  module.def("built_in_operators", &ow_built_in_operators);
  nb::class_<ow::Graph>(module, "Graph")
      .def("text", &ow::Graph::text)
      .def("dump",
           [](const ow::Graph& graph, const nb::bytes& folder) {
             return nb::bytes(graph.dump(folder.c_str()).c_str());
           })
      .def("evaluate", [](const ow::Graph& graph, const nb::list& objects) {
        const std::vector<ow::Tensor> inputs = inputs_of(objects);
        return without_gil([&] { return graph.evaluate(inputs); });
      });
  nb::class_<ow::Value>(module, "Value")
      .def("builder", &ow::Value::builder)
      .def("type", [](const ow::Value& value) { return describe(value.type()); });
  nb::class_<GraphBuilder>(module, "Builder")
      .def("__init__",
           [](GraphBuilder* self, const std::string& name, const std::vector<nb::bytes>& paths) {
             new (self) GraphBuilder(name, paths_of(paths));
           })
      .def("input",
           [](const GraphBuilder& builder, const std::string& name, const std::string& dtype,
              const ow::Shape& shape) { return builder.input(name, dtype_named(dtype), shape); })
      .def("constant",
           [](const GraphBuilder& builder, nb::handle array) {
             return builder.constant(tensor_of(array, "a constant"));
           })
      .def("number",
           [](const GraphBuilder& builder, nb::handle number) {
             return builder.number(attribute_of(number, "a number"));
           })
      .def("variable",
           [](const GraphBuilder& builder, const std::string& name, nb::handle array) {
             return builder.variable(name, tensor_of(array, "the variable " + name));
           })
      .def("assign", &GraphBuilder::assign)
      .def("order", &GraphBuilder::order)
      .def("add", &add_node)
      .def("build", &GraphBuilder::build);
}

}  // namespace opwright::python
