// out-of-bounds, capacity, misaligned and invalid-argument, where the kernel goes on all the same.
// What stops it comes as a fault.
#pragma once

#include "check/scene.h"

namespace opwright::check {

// Returns false if an access leaves its tensor or its allocation.
bool check_bounds(const Scene& scene, const Footprint& print);
void check_capacity(const Scene& scene, const ow_span& storage);
void check_mask(const Scene& scene, const Footprint& print);

// DataCopy by count drops what does not fill a block. That is a fault if nothing else writes it.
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
