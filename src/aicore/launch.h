#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "aicore/core.h"
#include "aicore/core_layout.h"
#include "aicore/launch_report.h"
#include "aicore/observer.h"
#include "aicore/ordered_output.h"
#include "aicore/sync.h"
#include "base/thread_pool.h"

namespace opwright::aicore {

// Checks and copies a call. The result runs it, and throws if the kernel fails.
std::function<void()> prepare_launch(const ow_kernel_call& call, ThreadPool& pool);

// One run of a kernel. Each thread that takes part runs one core after another to its end, and
// keeps those that must wait.
class Launch final : private ThreadPool::Job {
 public:
  // `call` must outlive it.
  Launch(const ow_kernel_call& call, ThreadPool& pool);
  virtual ~Launch() = default;

  // Blocks. Throws if a core faults, or if the cores deadlock.
  void execute();

  // For cores. Thread-safe.
  void run_body() const { call_.entry(call_.arguments); }
  const char* name() const { return call_.name; }
  LaunchObserver* observer() const { return observer_.get(); }
  const CoreLayout& layout() const { return layout_; }
  OrderedOutput& output() { return output_; }
  // Indexed by slot.
  std::span<Signals> signals();
  std::atomic<uint32_t>& counter(const void* name);
  bool is_stopping() const { return is_stopping_; }
  // Has every waiting core look again.
  void note_progress();
  // A short launch is over before another thread could help.
  void recruit_if_long();
  // Before one long instruction, which would keep the other threads away until it is over.
  void expect_long_work();

 private:
  class Scheduler;

  void run() override;
  void take_part();
  void recruit();
  bool claim(uint32_t& slot);
  void retire(const Core& core);
  void stop();
  // This thread can do nothing until the epoch ends. When all say so, it is a deadlock.
  void declare_stuck(uint64_t epoch);

  const ow_kernel_call& call_;
  ThreadPool& pool_;
  const CoreLayout layout_;
  const uint32_t resident_limit_;
  const uint32_t width_;
  const Clock::time_point start_time_ = Clock::now();
  OrderedOutput output_;
  std::once_flag signals_exist_;
  std::vector<Signals> signals_;

  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> has_recruited_ = false;
  alignas(64) std::atomic<uint32_t> started_ = 0;
  std::atomic<uint32_t> retired_ = 0;
  std::atomic<uint32_t> epoch_ = 0;
  std::atomic<int> helpers_ = 0;  // invited, and not yet gone

  std::mutex mutex_;
  uint32_t threads_ = 0;
  uint32_t stuck_threads_ = 0;
  uint64_t stuck_epoch_ = 0;
  std::map<const void*, std::atomic<uint32_t>> counters_;
  LaunchReport report_;
  std::unique_ptr<LaunchObserver> observer_;
};

}  // namespace opwright::aicore
