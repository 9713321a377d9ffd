#include "base/parallel.h"

#include <array>
#include <exception>

#include "base/interruption.h"
#include "base/thread_pool.h"

namespace opwright {
namespace {

// Each thread begins with a share of its own, and then helps with the others. So from one loop to
// the next, a thread mostly meets the data that is in its cache.
class Loop final : public ThreadPool::Job {
 public:
  explicit Loop(const std::function<void(size_t)>& part) : part_(part) {}
  virtual ~Loop() = default;

  void run_with(size_t count, int helpers) {
    share_count_ = std::min<size_t>(helpers + 1, shares_.size());
    for (size_t i = 0; i < share_count_; ++i) {
      shares_[i].next.store(count * i / share_count_, std::memory_order_relaxed);
      shares_[i].end = count * (i + 1) / share_count_;
    }
    ThreadPool& pool = ThreadPool::shared();
    helpers_ = helpers;
    pool.submit(*this, ThreadPool::current_ticket(), helpers);
    take_parts(0);
    helpers_ -= pool.withdraw(*this);
    if (helpers_ > 0) pool.wait([this] { return helpers_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) Share {
    std::atomic<size_t> next;
    size_t end;
  };

  void run() override {
    take_parts(++arrivals_);
    if (--helpers_ == 0) ThreadPool::shared().wake_waiters();
  }

  void take_parts(size_t own) {
    try {
      for (size_t i = 0; i < share_count_; ++i) {
        Share& share = shares_[(own + i) % share_count_];
        for (size_t index = share.next++; index < share.end; index = share.next++) {
          stop_if_interrupted();
          part_(index);
        }
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::array<Share, 16> shares_;
  size_t share_count_ = 0;
  const std::function<void(size_t)>& part_;
  std::atomic<size_t> arrivals_ = 0;
  std::atomic<int> helpers_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void parallel_for(int threads, size_t count, const std::function<void(size_t)>& part) {
  if (threads > 1 && count > 1)
    return Loop(part).run_with(count, static_cast<int>(std::min<size_t>(threads, count)) - 1);
  for (size_t index = 0; index < count; ++index) {
    stop_if_interrupted();
    part(index);
  }
}

}  // namespace opwright
