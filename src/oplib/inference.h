#pragma once

#include "ir/op_def.h"

namespace opwright::oplib {

enum class Sizes { kKnown, kMayBeUnknown };

// OpDef::infer, through the library's InferShape and InferDataType.
void infer(const ir::OpDef& op, const ow_operator_def& host, const ow_call& call,
           std::span<ow_tensor_type> types, Sizes sizes = Sizes::kKnown);

}  // namespace opwright::oplib
