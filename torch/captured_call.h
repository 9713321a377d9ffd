#pragma once

#include "host_call.h"

namespace opwright::bridge {

// Adds an ATen operator to a graph, and gives results whose shapes come from its Meta kernel.
c10::Stack capture_call(Graph& graph, const c10::OperatorHandle& op, Arguments arguments,
                        c10::Device device);

}  // namespace opwright::bridge
