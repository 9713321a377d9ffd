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

}  // namespace opwright::ops
