#pragma once

#include <torch/library.h>

namespace opwright::bridge {

// The rules are those that PyTorch documents for accelerators.
void register_autocast(torch::Library& aten, torch::Library& others);

}  // namespace opwright::bridge
