// Pruned networks keep their shapes: a dead channel has a filter of zeros, or meets only zeros in
// the next layer. This takes such channels out of the graph, so no kernel has to know of them.
//
//   CONV_2D [128] -> DEPTHWISE_CONV_2D [128] -> CONV_2D      before
//   CONV_2D [24]  -> DEPTHWISE_CONV_2D [24]  -> CONV_2D      after
#pragma once

#include "ir/graph.h"

namespace opwright::aot {

// For a prepared graph. Its outputs stay the same, byte for byte.
void fold_zero_filters(ir::Graph& graph);

}  // namespace opwright::aot
