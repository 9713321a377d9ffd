#include "firmware/lowerings.h"

namespace opwright::firmware {

const Lowerings& portable_lowerings() {
  static const Lowerings all = [] {
    Lowerings lowerings;
    add_layer_lowerings(lowerings);
    add_elementwise_lowerings(lowerings);
    add_move_lowerings(lowerings);
    add_graph_lowerings(lowerings);
    return lowerings;
  }();
  return all;
}

}  // namespace opwright::firmware
