#pragma once

#include <array>
#include <cstdint>

#include "device/memory.h"
#include "opwright/isa/shapes.h"

namespace opwright::aicore {

// Keeps one core's accesses near the allocations that its tensors point into.
class GlobalMemory {
 public:
  void reset() { known_count_ = lookups_ = 0; }

  // Throws if the access would leave its allocation's slack. Returns the allocation's size, or zero
  // for host memory.
  size_t check(const char* role, const ow_span& span, uint64_t bytes, bool writes) {
    const auto begin = reinterpret_cast<uintptr_t>(span.begin);
    const auto data = reinterpret_cast<uintptr_t>(span.data);
    for (size_t i = 0; i < known_count_; ++i) {
      const device::Allocation& known = known_[i];
      if (known.is_near(begin) && known.is_near(data) && known.is_near(data + bytes))
        return known.bytes;
    }
    return look_up(role, span, bytes, writes);
  }

 private:
  size_t look_up(const char* role, const ow_span& span, uint64_t bytes, bool writes);

  std::array<device::Allocation, 16> known_{};
  size_t known_count_ = 0;
  size_t lookups_ = 0;
};

}  // namespace opwright::aicore
