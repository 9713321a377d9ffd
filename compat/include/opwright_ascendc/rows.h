// How a call of the high-level library describes its operands.
#pragma once

#include "kernel_tiling/library_tiling.h"
#include "opwright/isa/library.h"
#include "opwright_ascendc/vector.h"

// Most calls come with and without a temporary buffer. FORM(span, ...) defines one: `span` is the
// buffer's, and the rest is its parameter, or nothing.
#define OW_WITH_AND_WITHOUT_SCRATCH(FORM) \
  FORM(nullptr)                           \
  FORM(&scratch.span(), const LocalTensor<uint8_t>& scratch)

namespace opwright::ascendc {

template <typename T>
ow_rows rows_of(const AscendC::LocalTensor<T>& tensor, uint32_t pitch) {
  return {&tensor.span(), pitch, kTypeOf<T>};
}

template <typename T>
constexpr uint32_t kPerBlock = 256 / kBitsOf<T>;

// Rounds a number of elements up to whole blocks.
template <typename T>
constexpr uint32_t in_blocks(uint32_t count) {
  return (count + kPerBlock<T> - 1) / kPerBlock<T> * kPerBlock<T>;
}

}  // namespace opwright::ascendc
