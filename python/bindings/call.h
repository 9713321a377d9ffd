#pragma once

#include <nanobind/nanobind.h>

#include "opwright/operators.h"

namespace opwright::python {

// Calls an operator with Python's arguments: its inputs and then its attributes, by position or by
// name, and `out`. Gives None, one output or a tuple. The GIL is released while the kernel runs.
nanobind::object call_operator(const ow_operator* op, const nanobind::args& positional,
                               const nanobind::kwargs& named);

}  // namespace opwright::python
