#pragma once

#include "engine/plan.h"
#include "engine/profile.h"

namespace opwright::engine {

// Runs the plan's streams on this thread and the pool. Blocks, and throws the first failure, with
// its node. `bases` are as Place says, and `profile` may be null.
void execute(const Plan& plan, const uintptr_t* bases, Profile* profile);

}  // namespace opwright::engine
