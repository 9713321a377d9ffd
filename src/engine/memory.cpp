#include "engine/memory.h"

#include <atomic>
#include <utility>

#include "base/pages.h"
#include "device/buffer_pool.h"

namespace opwright::engine {
namespace {

struct Releases {
  std::mutex mutex;
  std::vector<std::function<void()>> due;
  std::atomic<bool> has_any = false;
};

Releases& releases() {
  static auto* const instance = new Releases;
  return *instance;
}

std::shared_ptr<void> from_pool(size_t bytes) {
  const auto buffer = std::make_shared<device::PooledBuffer>(bytes);
  return {buffer, buffer->data()};
}

}  // namespace

ir::Array allocate_pooled(ir::Type type) {
  // Each buffer is a mapping, and a process has only so many.
  constexpr size_t kSmallestPooled = size_t{64} * 1024;
  const size_t bytes = type.bytes();
  if (bytes < kSmallestPooled) return ir::Array::make(std::move(type));
  return {std::move(type), from_pool(bytes)};
}

ir::Array allocate_lasting(ir::Type type) {
  constexpr size_t kSmallestShared = size_t{16} << 10;
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kSlabBytes = 8 * kHugePage;
  thread_local std::weak_ptr<Pages> latest;
  thread_local size_t used = 0;
  const size_t bytes = round_up(type.bytes(), 64);
  if (bytes < kSmallestShared) return ir::Array::make(std::move(type));
  std::shared_ptr<Pages> slab = latest.lock();
  if (!slab || used + bytes > slab->size()) {
    latest = slab = std::make_shared<Pages>(std::max(bytes, kSlabBytes) + kHugePage);
    slab->prefer_huge_pages(true);
    used = -reinterpret_cast<uintptr_t>(slab->data()) % kHugePage;
  }
  return {std::move(type), {slab, slab->data() + std::exchange(used, used + bytes)}};
}

std::shared_ptr<void> borrow(void* data, std::function<void()> release) {
  return {data, [release = std::move(release)](void* /*data*/) mutable {
            const std::lock_guard lock(releases().mutex);
            releases().due.push_back(std::exchange(release, nullptr));
            releases().has_any = true;
          }};
}

// One release may end the last holder of something else.
void run_releases() {
  while (releases().has_any) {
    std::vector<std::function<void()>> due;
    {
      const std::lock_guard lock(releases().mutex);
      due.swap(releases().due);
      releases().has_any = false;
    }
    for (const auto& release : due) release();
  }
}

Arenas::Arena Arenas::take(size_t bytes) {
  Arena arena;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    arena = std::move(idle_.back());
    idle_.pop_back();
  }
  if (arena.bytes >= bytes) return arena;
  // Shapes often grow a little with each run.
  if (arena.bytes > 0) bytes += bytes / 4;
  arena = {};
  return {bytes, from_pool(bytes)};
}

void Arenas::give_back(Arena arena) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(arena));
}

}  // namespace opwright::engine
