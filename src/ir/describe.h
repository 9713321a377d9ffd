// Operators and their parts, as people read them.
#pragma once

#include "ir/op_def.h"

namespace opwright::ir {

// As Python would write the type, and the value.
const char* describe_kind(uint32_t kind);
std::string describe(const ow_value& value);

std::string describe(const ElementType& type);
// "x: float16, y: float16 -> z: float16".
std::string describe(const OpDef& op, const Signature& signature);
// The call's inputs and attributes: "x: float32[2, 3], axis = 1".
std::string describe(const OpDef& op, const ow_call& call);
// The whole schema, on several lines.
std::string describe(const OpDef& op);

}  // namespace opwright::ir
