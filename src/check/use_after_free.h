// use-after-free: a use of device memory that is not ordered before its release.
#pragma once

#include "check/scene.h"

namespace opwright::check {

void note_use(const Actor& actor, Allocation& allocation);
void report_use_after_free(Session& session, Findings& findings, const Allocation& allocation,
                           const Stamp& use);
// `freeing` is the host's step.
void check_free(Session& session, Allocation& allocation, device::WorkId freeing);

}  // namespace opwright::check
