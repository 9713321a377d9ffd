#include "base/parallel.h"

#include <exception>

#include "base/thread_pool.h"

namespace opwright {
namespace {

class Loop final : public ThreadPool::Job {
 public:
  Loop(size_t count, const std::function<void(size_t)>& part) : count_(count), part_(part) {}
  virtual ~Loop() = default;

  void run_with(int helpers) {
    ThreadPool& pool = ThreadPool::shared();
    helpers_ = helpers;
    pool.submit(*this, ThreadPool::current_ticket(), helpers);
    take_parts();
    helpers_ -= pool.withdraw(*this);
    if (helpers_ > 0) pool.wait([this] { return helpers_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run() override {
    take_parts();
    if (--helpers_ == 0) ThreadPool::shared().wake_waiters();
  }

  void take_parts() {
    try {
      for (size_t index = next_++; index < count_; index = next_++) part_(index);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const size_t count_;
  const std::function<void(size_t)>& part_;
  std::atomic<size_t> next_ = 0;
  std::atomic<int> helpers_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void parallel_for(int threads, size_t count, const std::function<void(size_t)>& part) {
  if (threads > 1 && count > 1)
    return Loop(count, part).run_with(static_cast<int>(std::min<size_t>(threads, count)) - 1);
  for (size_t index = 0; index < count; ++index) part(index);
}

}  // namespace opwright
