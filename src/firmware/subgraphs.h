#pragma once

#include <functional>

#include "ir/graph.h"

namespace opwright::firmware {

// Changes the graphs that its nodes hold, the innermost first, and then the graph itself. One that
// several nodes share is copied and changed once.
void change_each_graph(ir::Graph& graph, const std::function<void(ir::Graph&)>& change);

}  // namespace opwright::firmware
