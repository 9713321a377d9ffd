// out-of-bounds, capacity and invalid-argument, where the kernel goes on all the same. What stops
// it comes as a fault.
#pragma once

#include "check/scene.h"

namespace opwright::check {

class Bounds {
 public:
  // Returns false if an access leaves its tensor or its allocation.
  bool check(const Scene& scene, const Footprint& print);
  // At the end of the launch. The chip ignores the size that SetGlobalBuffer was given. A kernel
  // that goes past it just as far as the allocation does is right, and the size is wrong.
  void excuse_wrong_sizes(Findings& findings) const;

 private:
  struct PastSize {
    std::set<SiteId> sites;
    bool reaches_end = false;
  };

  std::map<uintptr_t, PastSize> past_sizes_;  // by allocation
};

void check_capacity(const Scene& scene, const ow_span& storage);
void check_mask(const Scene& scene, const Footprint& print);

}  // namespace opwright::check
