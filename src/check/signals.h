// The order that signals give to a launch's cores, and the cross-core flags that are left set.
#pragma once

#include <deque>

#include "check/scene.h"

namespace opwright::check {

class Signals {
 public:
  void send(Scene& scene, const aicore::Channel& channel, ow_pipe pipe);
  void take(Scene& scene, const aicore::Channel& channel);
  // At the end of a launch whose cores all finished.
  void report_untaken(Session& session, Findings& findings) const;

 private:
  struct Round {
    uint32_t number;
    Knowledge known;
    Stamp sender;
    bool is_taken = false;
  };

  std::map<std::pair<aicore::Channel::Kind, uint64_t>, std::deque<Round>> channels_;
};

}  // namespace opwright::check
