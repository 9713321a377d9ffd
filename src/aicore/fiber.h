#pragma once

#include <cstddef>

#include "base/pages.h"

namespace opwright::aicore {

// A stack to run on. It stays on one thread from start() until it leaves.
class Fiber {
 public:
  // Must end in leave().
  using Entry = void (*)(void* argument);

  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // From outside. The next resume() runs `entry`, whatever the stack held before.
  void start(Entry entry, void* argument);
  // From outside. Returns when the fiber suspends or leaves.
  void resume();

  // From inside.
  void suspend();
  // From inside, or from a signal handler that interrupted it. Runs no destructors: users' frames
  // may be built without unwind tables, so a kernel is stopped by dropping its stack.
  [[noreturn]] void leave();

  bool is_in_guard(const void* address) const;

 private:
  struct Switch;

  void switch_out(bool returns);

  Pages stack_;
  Entry entry_ = nullptr;
  void* argument_ = nullptr;
  void* inside_ = nullptr;
  void* outside_ = nullptr;
  // For the sanitizers.
  [[maybe_unused]] const void* outside_stack_ = nullptr;
  [[maybe_unused]] size_t outside_stack_bytes_ = 0;
  [[maybe_unused]] void* inside_record_ = nullptr;
  [[maybe_unused]] void* outside_record_ = nullptr;
};

}  // namespace opwright::aicore
