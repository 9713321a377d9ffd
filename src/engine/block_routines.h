// Fast forms of the elementwise operators, for a block of neighbouring elements.
#pragma once

#include <optional>
#include <string_view>

#include "simd/routines.h"

namespace opwright::engine {

// A few blocks fit the first-level cache.
inline constexpr size_t kBlockElements = 1024;

// The instruction that does the same, if there is one.
std::optional<ow_op> instruction_for(std::string_view op);

// These give null where there is none. For one operand, ask for kScalar and pass it twice.
simd::Map routine_for(std::string_view op, int32_t dtype, simd::Second second);
simd::Map conversion_for(int32_t to, int32_t from);

using Choose = void (*)(void* dst, const void* condition, const void* a, const void* b,
                        size_t count);
Choose choice_for(size_t width);

void fill_block(void* dst, const void* element, size_t width, size_t count);

}  // namespace opwright::engine
