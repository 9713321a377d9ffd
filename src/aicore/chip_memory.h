#pragma once

#include <array>
#include <cstdint>

#include "base/pages.h"
#include "opwright/isa/elements.h"

namespace opwright::aicore {

using isa::Byte;

const char* memory_name(uint32_t memory);

// The on-chip memory to check a span against, where any will do.
inline uint32_t home_of(const ow_span& span) {
  return span.memory >= OW_UB && span.memory < OW_MEMORY_COUNT ? span.memory : uint32_t{OW_UB};
}

// One core's on-chip memories, with guard pages around each.
class ChipMemory {
 public:
  ChipMemory();

  // Hands out the next free bytes. Throws when there are too few.
  ow_span reserve(ow_memory memory, uint64_t bytes);
  // Working kernels divide all of UB among their queues, and then reserve scratch that only another
  // data type uses. Such a span lies beyond the memory's end.
  ow_span reserve_scratch(ow_memory memory, uint64_t bytes);
  void release_all() { reserved_ = {}; }

  ow_span span_at(ow_memory memory, uint64_t offset, uint64_t bytes) const;
  // All of the memory that holds `address`, else global memory of unknown size.
  ow_span locate(const void* address) const;

  // Throws unless `bytes` from the span's address are aligned and lie in `memory`. `role` names the
  // operand.
  void check(const char* role, const ow_span& span, uint64_t bytes, uint64_t alignment,
             uint32_t memory = OW_UB) const {
    const uint64_t offset = offset_of(span.data, memory);
    const uint64_t capacity = capacities_[memory];
    if (span.memory != memory || offset > capacity || bytes > capacity - offset ||
        (offset & (alignment - 1)) != 0) [[unlikely]] {
      reject(role, span, bytes, alignment, memory);
    }
  }

  uint64_t capacity(uint32_t memory) const { return capacities_[memory]; }

  uint64_t offset_of(const void* address, uint32_t memory) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bases_[memory]);
  }

  // The memory that `address` has run off, or OW_NO_MEMORY.
  ow_memory overrun_by(const void* address) const;

 private:
  [[noreturn]] void reject(const char* role, const ow_span& span, uint64_t bytes,
                           uint64_t alignment, uint32_t memory) const;

  Pages pages_;
  std::array<Byte*, OW_MEMORY_COUNT> bases_{};
  std::array<uint64_t, OW_MEMORY_COUNT> capacities_{};
  std::array<uint64_t, OW_MEMORY_COUNT> reserved_{};
};

}  // namespace opwright::aicore
