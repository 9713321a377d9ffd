// Builds a project that has its extension, and runs its test.
#pragma once

#include "torchify/plan.h"

namespace opwright::torchify {

// Throws unless CMake and PyTorch are there.
void require_tools();

// In the project's folder `build`, with opwright standing in for the toolkit. The test prints its
// results. Returns false, after saying why, if a step fails.
bool build_and_test(const fs::path& folder, const Plan& plan);

}  // namespace opwright::torchify
