// The order that one core's queues give to its pipes, and queue-misuse.
#pragma once

#include <deque>

#include "check/scene.h"

namespace opwright::check {

class Queues {
 public:
  void step(Scene& scene, const ow_queue_step& step);
  // New buffers wait for the old ones in their place.
  void reassign(Scene& scene, Range storage);
  void check_use(const Scene& scene, const Footprint& print) const;
  // When the core finishes.
  void report_left_queued(const Scene& scene) const;

 private:
  // A buffer that AllocTensor has given out.
  struct Lent {
    uintptr_t end = 0;
    PipeTimes released{};
    SiteId freed_at = 0;  // zero while it is taken
  };

  struct Queued {
    uintptr_t begin;
    PipeTimes produced;
    SiteId site;
  };

  void push(const Scene& scene, const ow_queue_step& step);
  void release(const Scene& scene, const ow_queue_step& step);
  void report_if_freed(const Scene& scene, const ow_span& tensor, const char* deed) const;

  std::map<uintptr_t, Lent> lent_;
  std::map<const void*, std::deque<Queued>> queued_;
};

}  // namespace opwright::check
