#pragma once

#include <string>

#include "opwright/operators.h"

namespace opwright::bridge {

// PyTorch's schema for an OpDef. An output that updates an input is no result, and an operator with
// no outputs may write any input.
std::string schema_of(const ow_operator_def& definition);

}  // namespace opwright::bridge
