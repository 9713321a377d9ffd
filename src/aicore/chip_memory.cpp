#include "aicore/chip_memory.h"

#include <algorithm>

#include "base/error.h"

namespace opwright::aicore {
namespace {

struct MemoryFacts {
  const char* name;
  uint64_t kibibytes;
  uint64_t alignment;
};

constexpr MemoryFacts kMemories[OW_MEMORY_COUNT] = {
    {"no memory", 0, 1}, {"global memory", 0, 1},   {"UB", 192, 32},
    {"L1", 512, 32},     {"L0A", 64, 512},          {"L0B", 64, 512},
    {"L0C", 128, 512},   {"the bias table", 4, 64}, {"the fixpipe buffer", 4, 128},
    {"TSCM", 512, 32}};

// Each memory lies at the start of a slot of its own, and the rest of the slot is guard.
constexpr size_t kSlotBytes = size_t{4} << 20;

void require_on_chip(ow_memory memory) {
  if (memory < OW_UB || memory >= OW_MEMORY_COUNT) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "the position is not in on-chip memory");
  }
}

}  // namespace

const char* memory_name(uint32_t memory) {
  return memory < OW_MEMORY_COUNT ? kMemories[memory].name : "an unknown memory";
}

ChipMemory::ChipMemory() : pages_((OW_MEMORY_COUNT - OW_UB + 1) * kSlotBytes) {
  pages_.prefer_huge_pages(false);
  pages_.forbid(0, kSlotBytes);
  for (size_t memory = OW_UB; memory < OW_MEMORY_COUNT; ++memory) {
    const size_t start = (memory - OW_UB + 1) * kSlotBytes;
    bases_[memory] = pages_.data() + start;
    capacities_[memory] = kMemories[memory].kibibytes * 1024;
    const size_t mapped = round_up(capacities_[memory], page_bytes());
    pages_.forbid(start + mapped, kSlotBytes - mapped);
  }
}

ow_span ChipMemory::reserve(ow_memory memory, uint64_t bytes) {
  require_on_chip(memory);
  const uint64_t start = reserved_[memory];
  if (bytes > capacities_[memory] - start) {
    fail(OW_HAZARD_CAPACITY, "{} overflows: {} more bytes do not fit, as {} of its {} are taken",
         memory_name(memory), bytes, start, capacities_[memory]);
  }
  reserved_[memory] = round_up(start + bytes, kMemories[memory].alignment);
  return span_at(memory, start, bytes);
}

ow_span ChipMemory::reserve_scratch(ow_memory memory, uint64_t bytes) {
  constexpr uint64_t kLeftByRounding = 1024;
  const uint64_t left = capacities_[OW_UB] - reserved_[OW_UB];
  if (memory != OW_UB || bytes <= left || left >= kLeftByRounding) return reserve(memory, bytes);
  Byte* end = bases_[memory] + capacities_[memory];
  return {end, end, end + std::min<uint64_t>(bytes, capacities_[memory]), memory};
}

ow_span ChipMemory::span_at(ow_memory memory, uint64_t offset, uint64_t bytes) const {
  require_on_chip(memory);
  if (offset > capacities_[memory] || bytes > capacities_[memory] - offset) {
    fail(OW_HAZARD_CAPACITY, "{} overflows: {} bytes at address {} do not fit in its {}",
         memory_name(memory), bytes, offset, capacities_[memory]);
  }
  Byte* begin = bases_[memory] + offset;
  return {begin, begin, begin + bytes, memory};
}

ow_span ChipMemory::locate(const void* address) const {
  auto* data = static_cast<Byte*>(const_cast<void*>(address));
  const ow_memory memory = overrun_by(address);
  if (memory == OW_NO_MEMORY) return {data, data, nullptr, OW_GLOBAL};
  return {data, bases_[memory], bases_[memory] + capacities_[memory], memory};
}

ow_memory ChipMemory::overrun_by(const void* address) const {
  for (uint32_t memory = OW_UB; memory < OW_MEMORY_COUNT; ++memory) {
    if (offset_of(address, memory) + kSlotBytes / 4 < kSlotBytes)
      return static_cast<ow_memory>(memory);
  }
  return OW_NO_MEMORY;
}

void ChipMemory::reject(const char* role, const ow_span& span, uint64_t bytes, uint64_t alignment,
                        uint32_t memory) const {
  if (span.memory == OW_NO_MEMORY) {
    fail(OW_HAZARD_QUEUE_MISUSE, "{} has no buffer: it never came from a queue or a TBuf", role);
  }
  if (span.memory != memory) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "{} is in {}, but must be in {}", role,
         memory_name(span.memory), memory_name(memory));
  }
  const uint64_t offset = offset_of(span.data, memory);
  if (offset > capacities_[memory] || bytes > capacities_[memory] - offset) {
    const bool never_fitted = offset_of(span.begin, memory) == capacities_[memory];
    fail(never_fitted ? OW_HAZARD_CAPACITY : OW_HAZARD_OUT_OF_BOUNDS,
         "{} overflows {}: it covers {} bytes from address {}, and {} has {}", role,
         memory_name(memory), bytes, static_cast<int64_t>(offset), memory_name(memory),
         capacities_[memory]);
  }
  fail(OW_HAZARD_MISALIGNED, "{} is at {} address {}, which is not aligned to {} bytes", role,
       memory_name(memory), offset, alignment);
}

}  // namespace opwright::aicore
