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

// Flags that kernels make themselves, in global memory. A small write is a signal if some core is
// seen to poll for it. So that one can be, the first such writes wait for the other cores.
class Handshakes {
 public:
  static constexpr uint64_t kSmallBytes = 2048;

  bool wants_others_first(const Scene& scene);
  void note_write(Scene& scene, const Access& access);
  void note_read(Scene& scene, const Access& access);
  void note_poll(const Scene& scene);
  // Orders the core behind the writers of those bytes.
  void take(Scene& scene, Range range);
  // A line that no announced access has touched is a flag that raw pointers reach.
  void exchange(Scene& scene, Range line);

 private:
  void give(Scene& scene, Range range);

  struct Reader {
    uint64_t reads = 0;
    std::map<SiteId, uint64_t> latest;
  };

  std::map<std::pair<uint32_t, SiteId>, uint32_t> writes_;  // by slot
  std::map<uint32_t, Reader> readers_;
  std::map<uintptr_t, std::pair<uintptr_t, Knowledge>> flags_;  // by their start: their end too
};

}  // namespace opwright::check
