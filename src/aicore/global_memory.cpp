#include "aicore/global_memory.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace opwright::aicore {

size_t GlobalMemory::look_up(const char* role, const ow_span& span, uint64_t bytes, bool writes) {
  if (span.memory != OW_GLOBAL || span.begin == nullptr) {
    fail(OW_KERNEL_FAULT, "{} has no address: SetGlobalBuffer was not called, or was given null",
         role);
  }
  const auto data = reinterpret_cast<uintptr_t>(span.data);
  const auto allocation = device::find_allocation(span.begin);
  if (!allocation) {
    // A wild write could land in the emulator. A wild read can at worst trap.
    if (writes && !follows_host_argument(data)) {
      fail(OW_KERNEL_FAULT, "{} is at {}, which is in no device allocation", role,
           static_cast<void*>(span.data));
    }
    return 0;
  }
  if (!allocation->is_near(data) || !allocation->is_near(data + bytes)) {
    fail(OW_KERNEL_FAULT,
         "{} is out of bounds: it covers {} bytes at offset {} of a device allocation of {}", role,
         bytes, static_cast<int64_t>(data - allocation->address), allocation->bytes);
  }
  known_[lookups_++ % known_.size()] = *allocation;
  known_count_ = std::min(lookups_, known_.size());
  return allocation->bytes;
}

bool GlobalMemory::follows_host_argument(uintptr_t address) const {
  for (size_t at = 0; at + sizeof(void*) <= arguments_.size(); at += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, arguments_.data() + at, sizeof pointer);
    const bool is_close = address - reinterpret_cast<uintptr_t>(pointer) <= UINT32_MAX;
    if (is_close && !device::find_allocation(pointer)) return true;
  }
  return false;
}

}  // namespace opwright::aicore
