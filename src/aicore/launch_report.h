#pragma once

#include <map>
#include <optional>
#include <string>

#include "aicore/call_stack.h"
#include "aicore/core_layout.h"
#include "base/error.h"

namespace opwright::aicore {

class Core;
class LaunchObserver;

// Why a launch stopped: a fault, or else a deadlock.
class LaunchReport {
 public:
  // Takes a core that was stopped.
  void add(const Core& core);
  // Takes a failure that belongs to no core.
  void add_failure(const Error& failure) { failure_ = failure; }

  Error to_error(const std::string& kernel, const CoreLayout& layout, uint32_t started) const;
  void tell(LaunchObserver& observer, const CoreLayout& layout, uint32_t started) const;

 private:
  struct Stop {
    std::optional<Error> fault;
    const char* held_in;
    CallStack stack;
  };

  std::string describe_deadlock(const CoreLayout& layout, uint32_t started) const;

  std::map<uint32_t, Stop> stops_;  // by slot
  std::optional<Error> failure_;
};

}  // namespace opwright::aicore
