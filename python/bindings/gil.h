#pragma once

#include <nanobind/nanobind.h>

#include <memory>

namespace opwright::python {

namespace nb = nanobind;

// Its last copy may end without the GIL, or after the interpreter.
template <typename T, typename... Arguments>
std::shared_ptr<T> hold(Arguments... arguments) {
  return {new T(arguments...), [](T* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            const nb::error_scope pending;
            delete held;
          }};
}

template <typename Function>
auto without_gil(Function function) {
  const nb::gil_scoped_release released;
  return function();
}

}  // namespace opwright::python
