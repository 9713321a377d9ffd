// Flags that kernels make themselves, in global memory. A small write is a signal if some core is
// seen to poll for it. So that one can be, the first such writes wait for the other cores.
#pragma once

#include "check/scene.h"

namespace opwright::check {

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
