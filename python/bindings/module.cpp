#include <nanobind/nanobind.h>

#include <memory>

#include "call.h"
#include "errors.h"

namespace opwright::python {
namespace {

// One function for each operator, by name. They keep the library open.
nb::dict load_operators(const nb::bytes& path) {
  const char* file = path.c_str();
  ow_library* opened = nullptr;
  check(ow_library_open(&file, 1, nullptr, &opened));
  const std::shared_ptr<ow_library> library(opened, &ow_library_close);

  nb::dict functions;
  for (size_t i = 0; i < ow_library_size(opened); ++i) {
    const ow_operator* op = ow_library_operator(opened, i);
    const char* name = ow_operator_definition(op)->name;
    const auto call = [library, op](const nb::args& positional, const nb::kwargs& named) {
      return call_operator(op, positional, named);
    };
    functions[name] = nb::make_tuple(nb::cpp_function(call), ow_operator_description(op));
  }
  return functions;
}

}  // namespace
}  // namespace opwright::python

NB_MODULE(_core, module) {
  // Operators are often still referred to when the interpreter ends.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = ow_version();
  module.def("load_operators", &opwright::python::load_operators);
}
