// Copies between memories, and the scalar unit's loads and stores. They throw on a fault.
#pragma once

#include "aicore/core.h"

namespace opwright::aicore {

void copy(Core& core, const ow_transfer& instruction);
void fill_global(Core& core, const ow_span& dst, uint64_t bytes, uint64_t filler);

// Check an operand in any memory, and make its bytes good to read, or to write, in place. The
// alignment is asked only of on-chip memory.
void prepare_read(Core& core, const char* role, const ow_span& span, uint64_t bytes,
                  uint64_t alignment = isa::kBlockBytes);
void prepare_write(Core& core, const char* role, const ow_span& span, uint64_t bytes,
                   uint64_t alignment = isa::kBlockBytes);
// Atomically, into global memory that is prepared.
void combine(Core& core, const isa::AtomicMode& mode, Byte* dst, const Byte* src, uint64_t bytes);

// The offset is unchecked, so this adds it as an integer.
inline ow_span moved(ow_span span, int64_t offset) {
  span.data = reinterpret_cast<Byte*>(reinterpret_cast<uintptr_t>(span.data) + offset);
  return span;
}

// Return the address to use.
const void* scalar_read(Core& core, const ow_span& span, int64_t offset, uint32_t bytes);
void* scalar_write(Core& core, const ow_span& span, int64_t offset, uint32_t bytes);
void* scalar_reference(Core& core, const ow_span& span, int64_t offset, uint32_t bytes);

// The kernel may from now on touch memory unseen.
void expose(Core& core);
void flush_cache(Core& core, const ow_span& span);

}  // namespace opwright::aicore
