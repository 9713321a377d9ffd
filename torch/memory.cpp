#include "memory.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/alloc_cpu.h>
#include <torch/version.h>

#include <map>
#include <mutex>

#include "graph.h"

namespace opwright::bridge {
namespace {

thread_local ow_stream* scratch_stream = nullptr;

void free_block(void* address) { ow_cache_free(address); }

#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 9
// What torch.accelerator asks of an allocator.
class AllocatorBase : public c10::DeviceAllocator {
 public:
  bool initialized() override { return true; }
  void emptyCache(c10::MempoolId_t /*pool*/) override { check(ow_cache_empty()); }
  void recordStream(const c10::DataPtr& data, c10::Stream stream) override {
    check(ow_cache_use_on(data.get(), handle_of(stream)));
  }
  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex /*device*/) override {
    const ow_cache_figures figures = ow_cache_read_figures();
    c10::CachingDeviceAllocator::DeviceStats stats;
    stats.allocated_bytes[0].current = figures.allocated_bytes;
    stats.allocated_bytes[0].peak = figures.peak_allocated_bytes;
    stats.reserved_bytes[0].current = figures.reserved_bytes;
    stats.reserved_bytes[0].peak = figures.peak_reserved_bytes;
    stats.allocation[0].current = figures.blocks;
    stats.segment[0].current = figures.segments;
    return stats;
  }
  // No figure accumulates.
  void resetAccumulatedStats(c10::DeviceIndex /*device*/) override {}
  void resetPeakStats(c10::DeviceIndex /*device*/) override { ow_cache_reset_peaks(); }
};
#else
using AllocatorBase = c10::Allocator;
#endif

class NpuAllocator final : public AllocatorBase {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* address = nullptr;
    if (bytes > 0) {
      note_script_line();
      ow_stream* stream = current_stream(current_device());
      check(ow_cache_allocate(bytes, stream, 0, &address));
      if (Graph* graph = Graph::capturing(stream)) graph->note_block(address);
    }
    return {address, address, &free_block, current_device()};
  }
  c10::DeleterFnPtr raw_deleter() const override { return &free_block; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    check(ow_turn_await(current_stream(current_device())));
    default_copy_data(to, from, bytes);
  }
};

// It stands in front of PyTorch's own.
class CpuAllocator final : public c10::Allocator {
 public:
  static inline c10::Allocator* usual = nullptr;

  c10::DataPtr allocate(size_t bytes) override {
    if (scratch_stream == nullptr || bytes == 0) return usual->allocate(bytes);
    void* address = nullptr;
    check(ow_cache_allocate(bytes, scratch_stream, 1, &address));
    return {address, address, &free_block, c10::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override {
    return [](void* address) {
      if (ow_cache_free(address) == 0) usual->raw_deleter()(address);
    };
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

class PinnedAllocator final : public c10::Allocator {
 public:
  static PinnedAllocator& instance() {
    static auto* const allocator = new PinnedAllocator;
    return *allocator;
  }

  c10::DataPtr allocate(size_t bytes) override {
    auto* address = static_cast<char*>(c10::alloc_cpu(bytes));
    const std::lock_guard lock(mutex_);
    if (address != nullptr) starts_by_end_[address + bytes] = address;
    return {address, address, raw_deleter(), c10::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override {
    return [](void* address) {
      const std::lock_guard lock(instance().mutex_);
      auto& blocks = instance().starts_by_end_;
      if (address != nullptr) blocks.erase(blocks.upper_bound(address));
      c10::free_cpu(address);
    };
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  bool holds(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto found = starts_by_end_.upper_bound(address);
    return found != starts_by_end_.end() && found->second <= address;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, const void*> starts_by_end_;
};

}  // namespace

void start_memory() {
  c10::SetAllocator(kNpu, device_allocator());
  CpuAllocator::usual = c10::GetCPUAllocator();
  c10::SetCPUAllocator(new CpuAllocator);
}

c10::Allocator* device_allocator() {
  static auto* const allocator = new NpuAllocator;
  return allocator;
}

c10::Allocator* pinned_allocator() { return &PinnedAllocator::instance(); }

bool is_pinned(const void* address) { return PinnedAllocator::instance().holds(address); }

DeviceScratch::DeviceScratch(ow_stream* stream)
    : outer_(std::exchange(scratch_stream, ow_is_checked() != 0 ? nullptr : stream)) {}

DeviceScratch::~DeviceScratch() { scratch_stream = outer_; }

}  // namespace opwright::bridge
