#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "opwright/runtime.h"

namespace opwright::python {

namespace nb = nanobind;

// `type` names a class of opwright.errors.
[[noreturn]] inline void raise(const char* type, const std::string& message) {
  const nb::object exception = nb::module_::import_("opwright.errors").attr(type);
  // A path or a kernel's message need not be UTF-8.
  const auto length = static_cast<Py_ssize_t>(message.size());
  PyErr_SetObject(exception.ptr(),
                  nb::steal(PyUnicode_DecodeUTF8(message.data(), length, "replace")).ptr());
  throw nb::python_error();
}

inline void check(ow_status status) {
  if (status == OW_OK) return;
  if (status == OW_INVALID_ARGUMENT) raise("InvalidArgumentError", ow_last_error());
  if (status == OW_UNSUPPORTED) raise("UnsupportedError", ow_last_error());
  if (status == OW_OUT_OF_MEMORY) raise("OutOfMemoryError", ow_last_error());
  raise(status == OW_KERNEL_FAULT ? "KernelFaultError" : "Error", ow_last_error());
}

}  // namespace opwright::python
