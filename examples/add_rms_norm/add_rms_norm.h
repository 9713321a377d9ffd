#pragma once

#include <cstdint>

struct AddRmsNormShape {
  uint32_t rows;
  uint32_t columns;  // a row must fit in UB: at most 7,552
  float epsilon;
};
