// Device memory: host pages, kept apart from the C heap. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace opwright::device {

// Mapped memory on both sides of an allocation. Real kernels run a tile past the end and get away
// with it on the chip, so here that must neither crash nor reach anything else.
inline constexpr size_t kSlackBytes = size_t{256} * 1024;

struct Allocation {
  uintptr_t address;
  size_t bytes;

  bool is_near(uintptr_t other) const {
    return other - (address - kSlackBytes) < bytes + 2 * kSlackBytes;
  }
};

void* allocate(size_t bytes);

// Forgets the allocation. Its pages go when the result does.
std::shared_ptr<void> release(void* address);

// The allocation that holds `address`, or whose slack does.
std::optional<Allocation> find_allocation(const void* address);

size_t allocated_bytes();
size_t physical_bytes();

}  // namespace opwright::device
