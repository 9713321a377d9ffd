// pipe-race: two accesses of one core with nothing to order them.
#pragma once

#include "check/scene.h"

namespace opwright::check {

// One side of a conflict that has shown at the scene's own call.
struct Conflict {
  const Access& access;
  uintptr_t address;
  const Stamp& earlier;
  bool earlier_writes;
};

// Such as "Add (pipe V) reads".
std::string describe_access(const Sites& sites, const Stamp& stamp, bool writes);

// Where the compiler would order the two, or the user is told to, they are ordered from now on.
void check_pipe_order(Scene& scene, const Footprint& print, const Conflict& conflict);

// Of one core's own memories.
class ChipRaces {
 public:
  void check(Scene& scene, const Footprint& print);

 private:
  void synchronise_scalar(Scene& scene, const Footprint& print, const Access& access);

  RangeMap<History> memories_[OW_MEMORY_COUNT];
  // Since the latest instruction of another pipe: a tensor, and whether it was written.
  std::vector<std::pair<uintptr_t, bool>> synchronised_;
};

}  // namespace opwright::check
