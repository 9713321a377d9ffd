// One element of a dense tensor at a time, whatever its type. Plain, and slow.
#pragma once

#include <cstddef>
#include <optional>

#include "opwright/isa/shapes.h"
#include "opwright/operators.h"

namespace opwright {

// Holds every value of every integer type.
__extension__ using Whole = __int128;

// In the order of promotion. Complex numbers and int4 are of no kind.
enum class Kind { kNone, kBool, kInteger, kReal };

Kind kind_of(int32_t dtype);
bool is_signed(int32_t dtype);
inline size_t width_of(int32_t dtype) { return ow_dtype_bits(dtype) / 8; }
// The instruction set's name for it.
std::optional<ow_type> isa_type_of(int32_t dtype);

double real_at(const ow_tensor& tensor, size_t index);
// Of a tensor of integers or bools.
Whole whole_at(const ow_tensor& tensor, size_t index);

// A real becomes an integer towards zero, saturating, and NaN becomes zero. An integer wraps.
void store(const ow_tensor& tensor, size_t index, double value);
void store(const ow_tensor& tensor, size_t index, Whole value);
void copy_element(const ow_tensor& to, size_t to_index, const ow_tensor& from, size_t from_index);

}  // namespace opwright
