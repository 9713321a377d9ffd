#include "device/buffer_pool.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/pages.h"
#include "device/memory.h"
#include "device/observer.h"

namespace opwright::device {
namespace {

constexpr size_t kMaxIdleBuffers = 64;
constexpr size_t kMaxIdleBytes = size_t{512} << 20;
// Kernels read on to the end of a block or a repeat, and must find the same on every run.
constexpr size_t kClearedTailBytes = 256;

struct Idle {
  unsigned char* data;
  size_t capacity;
};

struct Pool {
  Pool() { idle.reserve(kMaxIdleBuffers + 1); }

  std::mutex mutex;
  std::vector<Idle> idle;  // the oldest first
  size_t bytes = 0;
};

Pool& pool() {
  static auto* const instance = new Pool;
  return *instance;
}

// Four sizes for each power of two.
size_t capacity_for(size_t bytes) {
  constexpr size_t kSmallest = 4096;
  return bytes <= kSmallest ? kSmallest : round_up(bytes, std::bit_floor(bytes) / 4);
}

unsigned char* take_idle(size_t capacity) {
  const std::lock_guard lock(pool().mutex);
  auto& idle = pool().idle;
  const auto found = std::find_if(idle.rbegin(), idle.rend(),
                                  [&](const Idle& each) { return each.capacity == capacity; });
  if (found == idle.rend()) return nullptr;
  unsigned char* data = found->data;
  idle.erase(std::next(found).base());
  pool().bytes -= capacity;
  return data;
}

}  // namespace

PooledBuffer::PooledBuffer(size_t bytes) : capacity_(capacity_for(bytes)) {
  // An observer must know where the buffer ends, and when.
  if (current_observer != nullptr) {
    data_ = static_cast<unsigned char*>(allocate(std::max<size_t>(bytes, 1)));
    return;
  }
  data_ = take_idle(capacity_);
  if (data_ == nullptr) {
    data_ = static_cast<unsigned char*>(allocate(capacity_));
  } else {
    std::memset(data_ + bytes, 0, kClearedTailBytes);
  }
}

PooledBuffer::~PooledBuffer() {
  if (data_ == nullptr) return;
  if (current_observer != nullptr) {
    release(data_);
    return;
  }
  const std::lock_guard lock(pool().mutex);
  auto& idle = pool().idle;
  idle.push_back({data_, capacity_});
  pool().bytes += capacity_;
  while (idle.size() > kMaxIdleBuffers || pool().bytes > kMaxIdleBytes) {
    release(idle.front().data);
    pool().bytes -= idle.front().capacity;
    idle.erase(idle.begin());
  }
}

}  // namespace opwright::device
