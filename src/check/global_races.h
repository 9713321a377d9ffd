// core-race, stream-race and launch-order: the accesses to global memory that nothing orders.
#pragma once

#include "check/handshakes.h"
#include "check/scene.h"

namespace opwright::check {

void check_global_races(Scene& scene, const Footprint& print, Handshakes& handshakes);
// For a copy or a fill.
void check_global_races(const Actor& actor, Allocation& allocation, Range range, bool writes);

}  // namespace opwright::check
