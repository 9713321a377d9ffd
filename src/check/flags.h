// The order that one core's flags give to its pipes, and the flags that are left set.
#pragma once

#include <deque>

#include "check/scene.h"

namespace opwright::check {

class Flags {
 public:
  void set(const Scene& scene, ow_pipe from, ow_pipe to, uint32_t id);
  void wait(Scene& scene, ow_pipe from, ow_pipe to, uint32_t id);
  // When the core finishes.
  void report_left_set(const Scene& scene) const;

 private:
  struct Set {
    PipeTimes times;
    SiteId site;
  };

  std::map<std::tuple<ow_pipe, ow_pipe, uint32_t>, std::deque<Set>> sets_;
};

}  // namespace opwright::check
