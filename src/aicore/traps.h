#pragma once

#include <cfenv>
#include <functional>
#include <string>

#include "opwright/status.h"

namespace opwright::aicore {

// While one exists, its thread may run cores. A core that crashes, or that spins without an
// instruction for OPWRIGHT_WATCHDOG_SECONDS of CPU time, is stopped and the process lives on.
// Signals from other code go to the handlers that were there before. Floating point is in its
// default mode.
class TrapScope {
 public:
  TrapScope();
  TrapScope(const TrapScope&) = delete;
  TrapScope& operator=(const TrapScope&) = delete;
  ~TrapScope();

 private:
  femode_t callers_mode_{};
  int callers_flags_;
};

// Runs users' host code, which must not throw. If that crashes, its frames are dropped with all
// that they own, and this gives the cause. Otherwise it gives an empty text.
std::string run_trapped(const std::function<void()>& function);

// OPWRIGHT_WATCHDOG_SECONDS. Zero is no limit.
int watchdog_seconds();

std::string describe_trap(int signal, const void* address);
ow_hazard hazard_of_trap(int signal);

}  // namespace opwright::aicore
