#include "device/memory.h"

#include <map>
#include <mutex>
#include <shared_mutex>

#include "base/error.h"
#include "base/log.h"
#include "base/pages.h"

namespace opwright::device {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kImpossibleBytes = size_t{1} << 56;

struct Block {
  std::shared_ptr<Pages> pages;
  size_t bytes;
};

struct Heap {
  std::shared_mutex mutex;
  std::map<uintptr_t, Block> blocks;
  size_t bytes = 0;
};

Heap& heap() {
  static auto* const instance = new Heap;
  return *instance;
}

}  // namespace

void* allocate(size_t bytes) {
  if (bytes == 0) fail(OW_INVALID_ARGUMENT, "cannot allocate 0 bytes");
  if (bytes > kImpossibleBytes) fail(OW_OUT_OF_MEMORY, "cannot allocate {} bytes", bytes);
  auto pages = std::make_shared<Pages>(bytes + 2 * kSlackBytes);
  // Under a huge page, the slack of a small allocation would become resident.
  pages->prefer_huge_pages(bytes >= 2 * kHugePageBytes);
  void* address = pages->data() + kSlackBytes;
  log(OW_LOG_DEBUG, "allocated {} bytes at {}", bytes, address);

  const std::lock_guard lock(heap().mutex);
  heap().blocks.emplace(reinterpret_cast<uintptr_t>(address), Block{std::move(pages), bytes});
  heap().bytes += bytes;
  return address;
}

std::shared_ptr<void> release(void* address) {
  const std::lock_guard lock(heap().mutex);
  auto block = heap().blocks.extract(reinterpret_cast<uintptr_t>(address));
  if (block.empty()) {
    fail(OW_INVALID_ARGUMENT, "{} is not the start of an allocation, or was freed already",
         address);
  }
  heap().bytes -= block.mapped().bytes;
  return std::move(block.mapped().pages);
}

std::optional<Allocation> find_allocation(const void* address) {
  const auto wanted = reinterpret_cast<uintptr_t>(address);
  const std::shared_lock lock(heap().mutex);
  auto next = heap().blocks.upper_bound(wanted + kSlackBytes);
  if (next == heap().blocks.begin()) return std::nullopt;
  const auto& [start, block] = *--next;
  const Allocation allocation{start, block.bytes};
  return allocation.is_near(wanted) ? std::optional(allocation) : std::nullopt;
}

size_t allocated_bytes() {
  const std::shared_lock lock(heap().mutex);
  return heap().bytes;
}

}  // namespace opwright::device
