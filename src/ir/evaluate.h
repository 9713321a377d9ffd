// Runs nodes one at a time on their operators' references: what every compiled form must equal.
#pragma once

#include "ir/graph.h"

namespace opwright::ir {

std::vector<Array> evaluate(const Node& node, std::span<const Array> inputs);
// Variables have their initial values.
std::vector<Array> evaluate(const Graph& graph, std::span<const Array> inputs);

}  // namespace opwright::ir
