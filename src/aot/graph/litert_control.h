#pragma once

#include "ir/graph.h"

namespace opwright::aot {

// Puts LiteRT's IF and WHILE in the place of the graph engine's If and Loop. Their graphs take in
// the constants that they were passed, and then go through `adapt`.
//   Loop(turns, goes_on, x, w)  ->  WHILE(0, goes_on, x, turns, room for what it collects)
void use_litert_control(ir::Graph& graph, void (*adapt)(ir::Graph&));

}  // namespace opwright::aot
