#include "device/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "base/error.h"
#include "base/log.h"
#include "base/pages.h"
#include "device/observer.h"

namespace opwright::device {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kImpossibleBytes = size_t{1} << 56;

struct Block {
  std::shared_ptr<Pages> pages;
  size_t bytes;
  bool is_freed = false;
};

struct Heap {
  std::shared_mutex mutex;
  std::map<uintptr_t, Block> blocks;
  std::deque<uintptr_t> freed;  // under an observer, the oldest first
  size_t bytes = 0;
};

Heap& heap() {
  static auto* const instance = new Heap;
  return *instance;
}

// The block keeps its addresses, and gives up its contents when the result ends.
std::shared_ptr<void> set_aside(void* address, Block& block) {
  constexpr size_t kMaxFreed = 1024;
  block.is_freed = true;
  current_observer->on_free(address);
  heap().freed.push_back(reinterpret_cast<uintptr_t>(address));
  if (heap().freed.size() > kMaxFreed) {
    current_observer->on_unmap(reinterpret_cast<void*>(heap().freed.front()));
    heap().blocks.erase(heap().freed.front());
    heap().freed.pop_front();
  }
  return {address,
          [pages = block.pages](void*) { madvise(pages->data(), pages->size(), MADV_DONTNEED); }};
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
  if (current_observer != nullptr) current_observer->on_allocate(address, bytes);
  return address;
}

std::shared_ptr<void> release(void* address) {
  const std::lock_guard lock(heap().mutex);
  const auto found = heap().blocks.find(reinterpret_cast<uintptr_t>(address));
  if (found != heap().blocks.end() && found->second.is_freed)
    throw Error(OW_INVALID_ARGUMENT, "an allocation is freed a second time",
                OW_HAZARD_USE_AFTER_FREE);
  if (found == heap().blocks.end()) {
    fail(OW_INVALID_ARGUMENT, "{} is not the start of an allocation, or was freed already",
         address);
  }
  heap().bytes -= found->second.bytes;
  if (current_observer != nullptr) return set_aside(address, found->second);
  return std::move(heap().blocks.extract(found).mapped().pages);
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

size_t physical_bytes() {
  static const size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  return bytes;
}

size_t allocated_bytes() {
  const std::shared_lock lock(heap().mutex);
  return heap().bytes;
}

}  // namespace opwright::device
