// core-race, stream-race and use-after-free: the accesses to global memory that nothing orders.
#pragma once

#include "check/scene.h"
#include "check/signals.h"

namespace opwright::check {

void check_global_races(Scene& scene, const Footprint& print, Handshakes& handshakes);
// For a copy or a fill.
void check_global_races(const Actor& actor, Allocation& allocation, Range range, bool writes);
void report_use_after_free(Session& session, Findings& findings, const Allocation& allocation,
                           const Stamp& use);
// `freeing` is the host's step.
void check_free(Session& session, Allocation& allocation, device::WorkId freeing);

}  // namespace opwright::check
