#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "opwright/runtime.h"

namespace opwright::python {

namespace nb = nanobind;

inline nb::object error_class(const char* type) {
  return nb::module_::import_("opwright.errors").attr(type);
}

inline const char* error_type_of(ow_status status) {
  if (status == OW_INVALID_ARGUMENT) return "InvalidArgumentError";
  if (status == OW_UNSUPPORTED) return "UnsupportedError";
  if (status == OW_OUT_OF_MEMORY) return "OutOfMemoryError";
  return status == OW_KERNEL_FAULT ? "KernelFaultError" : "Error";
}

// `type` names a class of opwright.errors.
inline void set_error(const char* type, const std::string& message) {
  // The call may have failed because of Ctrl-C.
  if (PyErr_CheckSignals() != 0) return;
  // A path or a kernel's message need not be UTF-8.
  const auto length = static_cast<Py_ssize_t>(message.size());
  PyErr_SetObject(error_class(type).ptr(),
                  nb::steal(PyUnicode_DecodeUTF8(message.data(), length, "replace")).ptr());
}

[[noreturn]] inline void raise(const char* type, const std::string& message) {
  set_error(type, message);
  throw nb::python_error();
}

inline void check(ow_status status) {
  if (status != OW_OK) raise(error_type_of(status), ow_last_error());
}

}  // namespace opwright::python
