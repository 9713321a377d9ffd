#include "base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "base/cpu_count.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/settings.h"

namespace opwright {
namespace {

constexpr int kMaxWidth = 1024;
constexpr int kSpinsInBurst = 20;

thread_local Ticket running_ticket;

// The queue is held for nanoseconds, and losing the race for it must not cost a sleep.
std::unique_lock<std::mutex> lock_briefly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  if (!spin_until([&] { return lock.try_lock(); }, std::chrono::microseconds(2))) lock.lock();
  return lock;
}

}  // namespace

ThreadPool& ThreadPool::shared() {
  static auto* const pool = [] {
    auto* const made =
        new ThreadPool(integer_setting("OPWRIGHT_THREADS", 1, kMaxWidth).value_or(usable_cpus()));
    static const int width = made->width();
    // In the same place, which streams refer to. The parent's threads and locks are just forgotten.
    restart_after_fork([] { new (&shared()) ThreadPool(width); });
    return made;
  }();
  return *pool;
}

// Spinning leaves one CPU free: it must not keep out the thread that it waits for.
ThreadPool::ThreadPool(int width) : width_(width), max_spinners_(usable_cpus() - 1) {
  workers_.reserve(width);
  for (int i = 0; i < width; ++i) {
    try {
      workers_.emplace_back([this] { work(); });
    } catch (const std::exception& error) {
      // No job counts on a helper, so fewer will do.
      if (i > 0) break;
      fail(OW_OUT_OF_MEMORY, "cannot start a thread, for lack of memory or processes: {}",
           error.what());
    }
    pthread_setname_np(workers_.back().native_handle(), "opwright");
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  idle_workers_.signal.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

Ticket ThreadPool::current_ticket() { return running_ticket; }

void ThreadPool::submit(Job& job, Ticket ticket, int copies) {
  int unclaimed = 0;
  {
    const auto lock = lock_briefly(mutex_);
    queue_.insert(queue_.end(), copies, {&job, ticket});
    count_unfinished_jobs(copies);
    queued_ = queue_.size();
    unclaimed = std::min(copies, static_cast<int>(queue_.size()) - spinning_workers_);
    ++changes_;
  }
  for (int i = 0; i < std::min<int>(unclaimed, idle_workers_.count); ++i) {
    idle_workers_.signal.notify_one();
  }
  if (waiters_.count > 0) waiters_.signal.notify_all();
}

int ThreadPool::withdraw(const Job& job) {
  const auto lock = lock_briefly(mutex_);
  const size_t removed =
      std::erase_if(queue_, [&](const Entry& entry) { return entry.job == &job; });
  queued_ = queue_.size();
  if (removed > 0) count_unfinished_jobs(-static_cast<int>(removed));
  return static_cast<int>(removed);
}

void ThreadPool::wake_waiters() {
  ++changes_;
  if (waiters_.count == 0) return;
  // Passing through the lock keeps the signal from slipping in before a waiter's sleep.
  lock_briefly(mutex_);
  waiters_.signal.notify_all();
}

bool ThreadPool::run_one(const std::optional<Ticket>& only) {
  if (queued_ == 0) return false;
  auto lock = lock_briefly(mutex_);
  const auto found = std::find_if(queue_.begin(), queue_.end(), [&](const Entry& entry) {
    return !only || (entry.ticket.owner == only->owner && entry.ticket.number <= only->number);
  });
  if (found == queue_.end()) return false;
  const Entry entry = *found;
  queue_.erase(found);
  queued_ = queue_.size();
  lock.unlock();

  const Ticket outer = std::exchange(running_ticket, entry.ticket);
  entry.job->run();
  running_ticket = outer;
  count_unfinished_jobs(-1);
  return true;
}

void ThreadPool::work() {
  const auto has_news = [this] { return queued_ > 0 || is_stopping_; };
  while (!is_stopping_) {
    if (run_one(std::nullopt)) continue;
    bool found_news = false;
    int spins = ++spinning_workers_ <= max_spinners_ ? kSpinsInBurst : 0;
    for (; spins > 0 && !found_news; spins = bursts_ == 1 ? spins - 1 : 0)
      found_news = spin_until(has_news);
    --spinning_workers_;
    if (found_news) continue;
    std::unique_lock lock(mutex_);
    ++idle_workers_.count;
    idle_workers_.signal.wait(lock, has_news);
    --idle_workers_.count;
  }
}

bool ThreadPool::wait(const std::function<bool()>& is_done, Ticket awaited, Deadline deadline) {
  const bool helps = awaited.owner != nullptr && !deadline;
  while (true) {
    const uint64_t seen = changes_;
    if (is_done()) return true;
    if (deadline && Clock::now() >= *deadline) return false;
    if (!helps || !run_one(awaited)) await_change(seen, deadline);
  }
}

void ThreadPool::await_change(uint64_t seen, Deadline deadline) {
  const auto has_changed = [&] { return changes_ != seen; };
  if (max_spinners_ > 0 && spin_until(has_changed)) return;
  std::unique_lock lock(mutex_);
  ++waiters_.count;
  if (deadline) {
    waiters_.signal.wait_until(lock, *deadline, has_changed);
  } else {
    waiters_.signal.wait(lock, has_changed);
  }
  --waiters_.count;
}

}  // namespace opwright
