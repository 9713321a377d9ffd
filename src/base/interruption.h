// A request that all work in the process stop, which long work looks for between its steps.
#pragma once

#include <atomic>

#include "base/spin.h"

namespace opwright {

// All of it is safe in a signal handler.
class Interruption {
 public:
  // Work that ends within this time is spared, so that Ctrl-C seldom costs a result.
  static constexpr std::chrono::milliseconds kGrace{500};
  static constexpr const char* kCause = "stopped by Ctrl-C";

  static void request() {
    Clock::time_point none = kNever;
    due_.compare_exchange_strong(none, Clock::now() + kGrace);
  }
  static void withdraw() { due_ = kNever; }

  static bool is_due() {
    const Clock::time_point due = due_.load(std::memory_order_relaxed);
    return due != kNever && Clock::now() >= due;
  }

 private:
  static constexpr Clock::time_point kNever = Clock::time_point::max();
  static inline constinit std::atomic<Clock::time_point> due_ = kNever;
};

[[noreturn]] void fail_as_interrupted();

inline void stop_if_interrupted() {
  if (Interruption::is_due()) fail_as_interrupted();
}

}  // namespace opwright
