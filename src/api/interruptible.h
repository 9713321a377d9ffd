#pragma once

namespace opwright::api {

// A call that may wait for long. After ow_stop_on_interrupt, SIGINT stops all work while the main
// thread is in one, which then ends only when that work has.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  bool is_listening_ = false;
};

}  // namespace opwright::api
