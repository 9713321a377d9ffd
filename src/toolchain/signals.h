// Requests to end: SIGINT, SIGTERM and SIGHUP.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>

namespace opwright::toolchain {

inline constexpr size_t kMaxChildren = 64;

// While any exists, such a signal is only noted, so that files are not left half made. The last one
// to end raises it again. Should that take long, a second signal ends the process. Thread-safe.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  // The child gets the signal too, until this ends.
  void relay_to(pid_t child);

 private:
  std::atomic<pid_t>* place_ = nullptr;
};

// For an owner that has no place for one: they must come in pairs.
void defer_signals();
void resume_signals();

// Throws Interrupted, which gets past the outermost deferral only where the signal has a handler.
void unwind_if_signalled();

}  // namespace opwright::toolchain
