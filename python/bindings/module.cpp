#include <nanobind/nanobind.h>

#include <csignal>
#include <memory>

#include "call.h"
#include "errors.h"
#include "graphs.h"
#include "opwright/framework.h"

namespace opwright::python {
namespace {

std::shared_ptr<ow_library> open_library(const nb::bytes& path) {
  const char* file = path.c_str();
  ow_library* opened = nullptr;
  check(ow_library_open(&file, 1, nullptr, &opened));
  return {opened, &ow_library_close};
}

// Whether each is a list, by name.
nb::dict describe_ports(const ow_port_def* ports, size_t count) {
  nb::dict are_lists;
  for (size_t i = 0; i < count; ++i) are_lists[ports[i].name] = ports[i].arity == OW_LIST;
  return are_lists;
}

// The inputs, the outputs and the rows of types of each operator, by name.
nb::dict describe_operators(const nb::bytes& path) {
  const std::shared_ptr<ow_library> library = open_library(path);
  nb::dict all;
  for (size_t i = 0; i < ow_library_size(library.get()); ++i) {
    const ow_operator* op = ow_library_operator(library.get(), i);
    const ow_operator_def& definition = *ow_operator_definition(op);
    nb::list rows;
    for (size_t row = 0; row < ow_operator_row_count(op); ++row) {
      nb::list types;
      for (size_t port = 0; port < definition.input_count + definition.output_count; ++port)
        types.append(ow_dtype_name(ow_operator_dtype(op, row, port)));
      rows.append(types);
    }
    all[definition.name] =
        nb::make_tuple(describe_ports(definition.inputs, definition.input_count),
                       describe_ports(definition.outputs, definition.output_count), rows);
  }
  return all;
}

// The names of the inputs and of the attributes of each operator, by name.
nb::dict operator_parameters(const nb::bytes& path) {
  const std::shared_ptr<ow_library> library = open_library(path);
  nb::dict all;
  for (size_t i = 0; i < ow_library_size(library.get()); ++i) {
    const ow_operator_def& op = *ow_operator_definition(ow_library_operator(library.get(), i));
    nb::list inputs;
    nb::list attributes;
    for (size_t k = 0; k < op.input_count; ++k) inputs.append(op.inputs[k].name);
    for (size_t k = 0; k < op.attribute_count; ++k) attributes.append(op.attributes[k].name);
    all[op.name] = nb::make_tuple(inputs, attributes);
  }
  return all;
}

// One function for each operator, by name. They keep the library open.
nb::dict load_operators(const nb::bytes& path) {
  const std::shared_ptr<ow_library> library = open_library(path);
  nb::dict functions;
  for (size_t i = 0; i < ow_library_size(library.get()); ++i) {
    const ow_operator* op = ow_library_operator(library.get(), i);
    const char* name = ow_operator_definition(op)->name;
    const auto call = [library, op](const nb::args& positional, const nb::kwargs& named) {
      return call_operator(op, positional, named);
    };
    functions[name] = nb::make_tuple(nb::cpp_function(call), ow_operator_description(op));
  }
  return functions;
}

// A script with a handler of its own may want its work finished.
int does_ctrl_c_raise() {
  if (!nb::is_alive()) return 0;
  const nb::gil_scoped_acquire gil;
  const nb::error_scope pending;
  try {
    // Unlike `signal`, it runs no Python code, in which a pending signal would be raised.
    const nb::module_ signals = nb::module_::import_("_signal");
    return signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) ? 1 : 0;
  } catch (const nb::python_error&) {
    return 0;
  }
}

}  // namespace
}  // namespace opwright::python

NB_MODULE(_core, module) {
  // Operators are often still referred to when the interpreter ends.
  nanobind::set_leak_warnings(false);
  ow_stop_on_interrupt(&opwright::python::does_ctrl_c_raise);
  module.attr("__version__") = ow_version();
  module.def("describe_operators", &opwright::python::describe_operators);
  module.def("load_operators", &opwright::python::load_operators);
  module.def("operator_parameters", &opwright::python::operator_parameters);
  opwright::python::bind_tensors(module);
  opwright::python::bind_builder(module);
  opwright::python::bind_session(module);
  opwright::python::bind_model(module);
  opwright::python::bind_convert(module);
}
