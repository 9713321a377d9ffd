// Holds a call against its operator's definition. Every error names the operator, the argument and
// what is accepted.
#pragma once

#include "ir/op_def.h"

namespace opwright::ir {

enum class Outputs { kMayBeMissing, kAllGiven };

// The numbers and shapes of its tensors, and its attributes.
void check_call(const OpDef& op, const ow_call& call, Outputs outputs);

// The index of the signature that fits the call's tensors. Among several, the one that has more of
// their formats wins, then more of `wanted`, which has a data type for each output, or is empty.
size_t choose_signature(const OpDef& op, const ow_call& call, std::span<const int32_t> wanted = {});

}  // namespace opwright::ir
