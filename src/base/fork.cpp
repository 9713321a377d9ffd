#include "base/fork.h"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/spin.h"

namespace opwright {
namespace {

// A worker is still leaving its job when the wait for that job returns.
constexpr std::chrono::seconds kLongestWait{1};

alignas(64) std::atomic<int> unfinished_jobs = 0;
alignas(64) std::atomic<int> open_calls = 0;
std::atomic<void (*)()> restart_pool = nullptr;
std::atomic<bool> lacks_threads = false;
bool is_unusable = false;

void let_jobs_finish() {
  const auto deadline = Clock::now() + kLongestWait;
  while (!is_unusable && unfinished_jobs > 0 && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void enter_child() {
  is_unusable = is_unusable || unfinished_jobs > 0 || open_calls > 0;
  lacks_threads = restart_pool != nullptr;
}

[[maybe_unused]] const int registration = pthread_atfork(&let_jobs_finish, nullptr, &enter_child);

void start_threads() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (lacks_threads) restart_pool.load()();
  lacks_threads = false;
}

}  // namespace

ForkGuard::ForkGuard() {
  if (is_unusable) {
    fail(OW_UNSUPPORTED,
         "this process was forked while opwright was at work, and cannot use it. Synchronise "
         "before the fork, or start processes with the method 'spawn'");
  }
  ++open_calls;
  try {
    if (lacks_threads) start_threads();
  } catch (...) {
    --open_calls;
    throw;
  }
}

ForkGuard::~ForkGuard() { --open_calls; }

bool was_forked_at_work() { return is_unusable; }

void count_unfinished_jobs(int change) { unfinished_jobs += change; }

void restart_after_fork(void (*restart)()) { restart_pool = restart; }

}  // namespace opwright
