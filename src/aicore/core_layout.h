#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "opwright/isa/shapes.h"
#include "opwright/runtime.h"

namespace opwright::aicore {

// Numbers a launch's cores block by block, with each block's cube core first.
class CoreLayout {
 public:
  CoreLayout(uint32_t blocks, ow_block_shape shape);

  uint32_t cores() const { return blocks_ * cores_per_block(); }
  uint32_t cores_per_block() const { return cubes_ + vectors_; }
  bool is_mixed() const { return cubes_ > 0 && vectors_ > 0; }
  uint32_t count(bool cubes) const { return blocks_ * (cubes ? cubes_ : vectors_); }
  // How many cores the chip holds at once.
  uint32_t resident_limit(const ow_soc& soc) const;

  ow_core_info info(uint32_t slot) const;
  uint32_t slot_of(bool is_cube, uint32_t index) const;

  // Such as "vector cores 0-2, 5". `slots` ascend.
  std::string describe(const std::vector<uint32_t>& slots) const;

 private:
  uint32_t blocks_;
  uint32_t cubes_;  // in a block
  uint32_t vectors_;
};

}  // namespace opwright::aicore
