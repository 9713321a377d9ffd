// misaligned: DataCopy by count drops what does not fill a block. That is a fault if nothing else
// writes it.
#pragma once

#include "check/scene.h"

namespace opwright::check {

class DroppedTails {
 public:
  void note(const Scene& scene, const ow_transfer& copy);
  // At the end of the launch.
  void report(Session& session, Findings& findings) const;

 private:
  struct Tail {
    Stamp copy;
    Range range;
    uint64_t asked;
  };

  std::vector<Tail> tails_;
};

}  // namespace opwright::check
