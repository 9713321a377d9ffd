#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "opwright/isa/elements.h"

namespace opwright::aicore {

// What a core keeps for its kernel's Matmul objects, under addresses that they choose. On the chip
// it lies in the cube core's L0C and in the system workspace.
struct MatmulStore {
  struct Sums {
    std::vector<uint32_t> elements;  // row by row
    uint32_t rows = 0;
    uint32_t columns = 0;
    ow_type type = OW_FLOAT32;
  };

  void clear() {
    if (!sums.empty()) sums.clear();
    if (!inputs.empty()) inputs.clear();
  }

  std::map<const void*, Sums> sums;
  std::map<const void*, std::vector<isa::Byte>> inputs;
};

}  // namespace opwright::aicore
