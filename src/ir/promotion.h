// The one type that the operands of an operator are cast to.
#pragma once

#include "ir/array.h"

namespace opwright::ir {

// The higher kind wins, of bool, integer and real; within a kind, the narrowest type that holds
// both.
int32_t promote(int32_t a, int32_t b);

// A plain number takes the tensors' type, unless it is of a higher kind. Then, or if there are no
// tensors and their type is undefined, it is int64 or float32.
int32_t promote_with_number(int32_t tensors, int32_t number);

// Throws if it is an integer that the type cannot hold.
Array number_as(const Array& number, int32_t dtype);

}  // namespace opwright::ir
