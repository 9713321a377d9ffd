#include "aicore/global_memory.h"

#include <algorithm>

#include "base/error.h"
#include "device/loan.h"

namespace opwright::aicore {

size_t GlobalMemory::look_up(const char* role, const ow_span& span, uint64_t bytes, bool writes) {
  if (span.memory != OW_GLOBAL || span.begin == nullptr) {
    fail(OW_HAZARD_OUT_OF_BOUNDS,
         "{} has no address: SetGlobalBuffer was not called, or was given null", role);
  }
  const auto data = reinterpret_cast<uintptr_t>(span.data);
  const auto allocation = device::find_allocation(span.begin);
  if (!allocation) {
    // A write could land in the emulator. A read can at worst trap, and in the run mode cpu
    // programs do pass their tiling from the stack.
    if (writes && !device::Loan::covers(span.data, bytes)) {
      fail(OW_HAZARD_OUT_OF_BOUNDS,
           "{} is at {}, which is in no device allocation. Use memory from aclrtMalloc", role,
           static_cast<void*>(span.data));
    }
    return 0;
  }
  if (!allocation->is_near(data) || !allocation->is_near(data + bytes)) {
    fail(OW_HAZARD_OUT_OF_BOUNDS,
         "{} is out of bounds: it covers {} bytes at offset {} of a device allocation of {}", role,
         bytes, static_cast<int64_t>(data - allocation->address), allocation->bytes);
  }
  known_[lookups_++ % known_.size()] = *allocation;
  known_count_ = std::min(lookups_, known_.size());
  return allocation->bytes;
}

}  // namespace opwright::aicore
