#include "base/thread_pool.h"

#include <gtest/gtest.h>

#include <future>

namespace opwright {
namespace {

class FunctionJob final : public ThreadPool::Job {
 public:
  FunctionJob(ThreadPool& pool, std::function<void()> function)
      : pool_(pool), function_(std::move(function)) {}
  virtual ~FunctionJob() = default;

  void run() override {
    function_();
    ThreadPool& pool = pool_;
    ++runs;
    pool.wake_waiters();
  }

  std::atomic<int> runs = 0;

 private:
  ThreadPool& pool_;
  std::function<void()> function_;
};

TEST(ThreadPool, RunsEveryCopyOfAJob) {
  ThreadPool pool(3);
  FunctionJob job(pool, [] {});
  for (int round = 1; round <= 2000; ++round) {
    pool.submit(job, {}, 3);
    ASSERT_TRUE(pool.wait([&] { return job.runs == 3 * round; }));
  }
}

TEST(ThreadPool, AWaiterHelpsOnlyWithWhatItAwaits) {
  ThreadPool pool(1);
  std::promise<void> started;
  std::promise<void> release;
  FunctionJob blocker(pool, [&] {
    started.set_value();
    release.get_future().wait();
  });
  pool.submit(blocker, {});
  started.get_future().wait();

  FunctionJob foreign(pool, [] {});
  FunctionJob later(pool, [] {});
  FunctionJob awaited(pool, [] {});
  pool.submit(foreign, {&foreign, 1});
  pool.submit(later, {&awaited, 2});
  pool.submit(awaited, {&awaited, 1});
  pool.wait([&] { return awaited.runs == 1; }, {&awaited, 1});

  EXPECT_EQ(pool.withdraw(foreign), 1);
  EXPECT_EQ(pool.withdraw(later), 1);
  release.set_value();
  pool.wait([&] { return blocker.runs == 1; });
}

TEST(ThreadPool, AWaitEndsAtItsDeadline) {
  ThreadPool pool(1);
  EXPECT_FALSE(pool.wait([] { return false; }, {}, Clock::now() + std::chrono::milliseconds(5)));
}

}  // namespace
}  // namespace opwright
