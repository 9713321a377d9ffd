// The bindings of graphs and sessions.
#pragma once

#include <nanobind/nanobind.h>

#include "gil.h"
#include "opwright/cpp/tensor.h"

namespace opwright::python {

namespace nb = nanobind;

void bind_tensors(nb::module_& module);
void bind_builder(nb::module_& module);
void bind_session(nb::module_& module);
void bind_model(nb::module_& module);
void bind_convert(nb::module_& module);

// A Tensor, or an array that it borrows. `role` names it in an error.
ow::Tensor tensor_of(nb::handle object, const std::string& role);
std::vector<ow::Tensor> inputs_of(const nb::list& objects);

inline std::vector<std::string> paths_of(const std::vector<nb::bytes>& encoded) {
  std::vector<std::string> paths;
  paths.reserve(encoded.size());
  for (const nb::bytes& path : encoded) paths.emplace_back(path.c_str());
  return paths;
}

// Names in a file need not be UTF-8.
inline nb::object text_of(std::string_view bytes) {
  return nb::steal(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

inline std::string bytes_of(nb::handle text) {
  PyObject* const encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

// The name of its data type, and its shape.
nb::tuple describe(const ow::Type& type);

}  // namespace opwright::python
