#pragma once

#include <chrono>

namespace opwright {

using Clock = std::chrono::steady_clock;

// About the cost of going to sleep and being woken.
inline constexpr std::chrono::microseconds kSpinTime{50};

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Returns whether `is_done` came true in time.
template <typename Predicate>
bool spin_until(Predicate is_done, Clock::duration limit = kSpinTime) {
  if (is_done()) return true;
  const auto deadline = Clock::now() + limit;
  do {
    for (int i = 0; i < 16; ++i) {
      relax_cpu();
      if (is_done()) return true;
    }
  } while (Clock::now() < deadline);
  return false;
}

}  // namespace opwright
