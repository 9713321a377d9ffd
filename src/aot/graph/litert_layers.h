#pragma once

#include "ir/graph.h"

namespace opwright::aot {

// Puts LiteRT's operators in the place of the graph engine's layers, products and softmax, so that
// each target's kernels serve both. It follows put_channels_last and form_layers.
//   Linear(x, PackWeights(w), bias, y, lowest=0)  ->  ADD(FULLY_CONNECTED(x, w, bias), y, RELU)
void use_litert_layers(ir::Graph& graph);

}  // namespace opwright::aot
