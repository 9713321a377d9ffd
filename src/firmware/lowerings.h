// The built-in operators, in C that any chip can run.
#pragma once

#include "firmware/operation.h"

namespace opwright::firmware {

const Lowerings& portable_lowerings();

// Its parts.
void add_layer_lowerings(Lowerings& lowerings);
void add_elementwise_lowerings(Lowerings& lowerings);
void add_move_lowerings(Lowerings& lowerings);
void add_graph_lowerings(Lowerings& lowerings);

}  // namespace opwright::firmware
