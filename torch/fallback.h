// Every ATen operator of the CPU, on the device's memory and in the order of its stream.
#pragma once

#include <torch/library.h>

namespace opwright::bridge {

// For the operators that have no kernel of the device yet.
void register_fallback(torch::Library& aten, torch::Library& others);

}  // namespace opwright::bridge
