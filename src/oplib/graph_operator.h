// Users' operators as nodes of graphs.
#pragma once

#include "oplib/tiling.h"

namespace opwright::oplib {

// The definition with all that a graph needs. It outlives the library.
std::shared_ptr<const ir::OpDef> for_graphs(const Operator& op);

// Null for a built-in operator.
const Operator* operator_behind(const ir::OpDef& op);

// The tensors are dense, and may lie anywhere. An input that the operator updates is copied to its
// output first, and so stays as it is. Blocks.
void launch_node(const Operator& op, const ow_call& call, const Tiling& tiling, void* workspace);

}  // namespace opwright::oplib
