// The built-in operators.
#pragma once

#include "ir/registry.h"

namespace opwright::ops {

const ir::Registry& builtins();

// Only the compiler adds it. It has a list of inputs, and one attribute: a graph of elementwise
// nodes with one output.
const std::shared_ptr<const ir::OpDef>& fused_elementwise();

// Each of these is a file.
void add_elementwise(ir::Registry& registry);
void add_shapes(ir::Registry& registry);
void add_indexing(ir::Registry& registry);
void add_reductions(ir::Registry& registry);
void add_normalisations(ir::Registry& registry);
void add_products(ir::Registry& registry);
void add_windows(ir::Registry& registry);
void add_control(ir::Registry& registry);

}  // namespace opwright::ops
