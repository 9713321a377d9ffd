#include "ops/builtins.h"

namespace opwright::ops {

const ir::Registry& builtins() {
  static const auto* const all = [] {
    auto* registry = new ir::Registry;
    for (const auto add : {add_elementwise, add_shapes, add_indexing, add_reductions,
                           add_normalisations, add_products, add_windows, add_control}) {
      add(*registry);
    }
    return registry;
  }();
  return *all;
}

const ir::Registry& all_operators() {
  static const auto* const all = [] {
    auto* registry = new ir::Registry(builtins());
    registry->add(fused_elementwise());
    for (const auto add :
         {add_rare_elementwise, add_rare_reductions, add_rare_shapes, add_rare_normalisations,
          add_loop, add_coordinates, add_padding, add_resizing, add_sampling, add_selections,
          add_determinant, add_noise, add_packing, add_layers}) {
      add(*registry);
    }
    return registry;
  }();
  return *all;
}

}  // namespace opwright::ops
