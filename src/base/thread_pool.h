#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/spin.h"

namespace opwright {

// Names a piece of ordered work: the `number`th of `owner`.
struct Ticket {
  const void* owner = nullptr;
  uint64_t number = 0;
};

using Deadline = std::optional<Clock::time_point>;

// Thread-safe. Idle threads spin briefly, then sleep.
class ThreadPool {
 public:
  // Must outlive its run, and must not throw.
  class Job {
   public:
    virtual void run() = 0;

   protected:
    ~Job() = default;
  };

  // While it is the only one, workers spin for longer, since more jobs are about to come.
  class Burst {
   public:
    explicit Burst(ThreadPool& pool) : pool_(pool) { ++pool_.bursts_; }
    Burst(const Burst&) = delete;
    Burst& operator=(const Burst&) = delete;
    ~Burst() { --pool_.bursts_; }

   private:
    ThreadPool& pool_;
  };

  // The process's pool, OPWRIGHT_THREADS wide. It is never destroyed.
  static ThreadPool& shared();

  explicit ThreadPool(int width);
  ~ThreadPool();

  int width() const { return width_; }
  // No more threads take part in a launch that this thread starts.
  static inline constinit thread_local int launch_width = INT32_MAX;

  // Returns immediately.
  void submit(Job& job, Ticket ticket, int copies = 1);

  // Removes the copies that have not started, and returns their number.
  int withdraw(const Job& job);

  // The ticket of the job that this thread is running, for the jobs that it spawns.
  static Ticket current_ticket();

  // Blocks until `is_done`, and returns false if the deadline comes first. Meanwhile runs jobs of
  // `awaited.owner` up to `awaited.number`, unless there is a deadline that they could overrun.
  bool wait(const std::function<bool()>& is_done, Ticket awaited = {}, Deadline deadline = {});

  // Call after changing what an `is_done` reads.
  void wake_waiters();

 private:
  struct Entry {
    Job* job;
    Ticket ticket;
  };

  // Threads that sleep until the next change.
  struct Sleepers {
    std::condition_variable signal;
    std::atomic<int> count = 0;
  };

  void work();
  bool run_one(const std::optional<Ticket>& only);
  void await_change(uint64_t seen, Deadline deadline);

  const int width_;
  const int max_spinners_;
  std::mutex mutex_;
  std::vector<Entry> queue_;
  std::atomic<size_t> queued_ = 0;
  std::atomic<uint64_t> changes_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<int> spinning_workers_ = 0;
  std::atomic<int> bursts_ = 0;
  Sleepers idle_workers_;
  Sleepers waiters_;
  std::vector<std::thread> workers_;
};

}  // namespace opwright
