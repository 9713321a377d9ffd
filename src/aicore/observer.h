// What execution announces. It knows no checker.
#pragma once

#include <memory>
#include <span>

#include "aicore/announced.h"
#include "base/error.h"

namespace opwright::aicore {

class CallStack;
class Core;
class Launch;

// Where an instruction was called from.
struct Caller {
  const void* address;  // the return address
  const void* stack;    // the caller's stack pointer
};

// Names a means by which cores signal to each other, and one use of it.
struct Channel {
  enum Kind : uint8_t { kBarrier, kCrossFlag, kMailbox, kCounter };

  Kind kind;
  uint64_t key;  // of a cross flag, the low half is the id that the kernel gave
  uint32_t round;
};

struct StoppedCore {
  uint32_t slot;
  const CallStack* stack;
};

// Hears of one launch. That launch runs on one thread, in a fixed order, and defers no copy.
class LaunchObserver {
 public:
  virtual ~LaunchObserver() = default;

  virtual void on_start(Core& /*core*/) {}
  // Only of a core that reached the kernel's end.
  virtual void on_finish(Core& /*core*/) {}
  // With the core whose fault stopped the launch, or with all that wait in a deadlock.
  virtual void on_stop(const Error& /*cause*/, std::span<const StoppedCore> /*cores*/) {}

  // The others are called on the core's fiber, and this one comes before each.
  virtual void on_call(Core& /*core*/, const char* /*name*/, Caller /*caller*/) {}
  // After it has run. One that faults is not announced.
  virtual void on_instruction(Core& /*core*/, const Announced& /*instruction*/) {}
  virtual void on_queue_step(Core& /*core*/, const ow_queue_step& /*step*/) {}
  virtual void on_buffers(Core& /*core*/, const ow_span& /*storage*/, uint32_t /*count*/) {}
  virtual void on_build(Core& /*core*/, uint32_t /*traits*/) {}
  virtual void on_integer(Core& /*core*/, const IntegerEvent& /*event*/) {}

  virtual void on_set_flag(Core& /*core*/, ow_pipe /*from*/, ow_pipe /*to*/, uint32_t /*id*/) {}
  virtual void on_wait_flag(Core& /*core*/, ow_pipe /*from*/, ow_pipe /*to*/, uint32_t /*id*/) {}
  // What `from` was given so far ends before what `to` is given next. `from` may be all pipes.
  virtual void on_order(Core& /*core*/, ow_pipe /*from*/, ow_pipe /*to*/) {}
  // The signal goes out when `pipe` has drained.
  virtual void on_signal(Core& /*core*/, const Channel& /*channel*/, ow_pipe /*pipe*/) {}
  virtual void on_signal_taken(Core& /*core*/, const Channel& /*channel*/) {}
  // Its latest reads of global memory are a loop that waits for a change.
  virtual void on_poll(Core& /*core*/) {}
  // Asked before a write that is small enough to be a flag.
  virtual bool wants_others_first(Core& /*core*/) { return false; }
};

class Observer {
 public:
  // Thread-safe. The result ends before the launch does.
  virtual std::unique_ptr<LaunchObserver> on_launch(const Launch& launch) = 0;

 protected:
  ~Observer() = default;
};

// Only while no kernel runs. Null ends the observation.
void set_observer(Observer* observer);

// A plain global, since a dynamic thread_local would slow every small tile.
extern Observer* current_observer;

}  // namespace opwright::aicore
