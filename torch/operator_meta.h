#pragma once

#include "operator_call.h"

namespace opwright::bridge {

// The results on Meta. InferShape knows only numbers, so a size stays symbolic where trials show it
// to be a copy of an input's, or fixed. Else the call is specialised to its present sizes.
std::vector<at::Tensor> meta_outputs(const ow_operator* op, c10::ArrayRef<c10::IValue> arguments);

}  // namespace opwright::bridge
