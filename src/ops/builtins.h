// The built-in operators.
#pragma once

#include "ir/registry.h"

namespace opwright::ops {

// Those that users build graphs of.
const ir::Registry& builtins();

// Those, and the ones that only importers and passes add. Saved models store these names, with
// their ports and attributes.
const ir::Registry& all_operators();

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

// And these add what only importers and passes use.
void add_rare_elementwise(ir::Registry& registry);
void add_rare_reductions(ir::Registry& registry);
void add_rare_shapes(ir::Registry& registry);
void add_rare_normalisations(ir::Registry& registry);
void add_loop(ir::Registry& registry);
void add_coordinates(ir::Registry& registry);
void add_padding(ir::Registry& registry);
void add_resizing(ir::Registry& registry);
void add_sampling(ir::Registry& registry);
void add_selections(ir::Registry& registry);
void add_determinant(ir::Registry& registry);
void add_noise(ir::Registry& registry);
void add_packing(ir::Registry& registry);
void add_layers(ir::Registry& registry);

}  // namespace opwright::ops
