#pragma once

#include <cstdint>

// The lengths count elements.
struct SnakeTiling {
  uint64_t length;
  uint64_t core_length;
  uint32_t tile_length;
  float alpha;
};
