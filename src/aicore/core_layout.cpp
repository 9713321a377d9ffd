#include "aicore/core_layout.h"

#include "base/words.h"

namespace opwright::aicore {

CoreLayout::CoreLayout(uint32_t blocks, ow_block_shape shape)
    : blocks_(blocks),
      cubes_(shape == OW_BLOCK_VECTOR ? 0 : 1),
      vectors_(shape == OW_BLOCK_CUBE ? 0 : 1) {
  if (shape == OW_BLOCK_CUBE_AND_TWO_VECTORS) vectors_ = 2;
}

uint32_t CoreLayout::resident_limit(const ow_soc& soc) const {
  return cubes_ == 0 ? soc.vector_cores : soc.cube_cores * cores_per_block();
}

ow_core_info CoreLayout::info(uint32_t slot) const {
  const uint32_t block = slot / cores_per_block();
  const uint32_t member = slot % cores_per_block();
  if (member < cubes_) return {block, blocks_, 0, 1, 1, nullptr, nullptr};
  const uint32_t vector = member - cubes_;
  return {block * vectors_ + vector, blocks_, vector, vectors_, 0, nullptr, nullptr};
}

uint32_t CoreLayout::slot_of(bool is_cube, uint32_t index) const {
  if (is_cube) return index * cores_per_block();
  return index / vectors_ * cores_per_block() + cubes_ + index % vectors_;
}

std::string CoreLayout::describe(const std::vector<uint32_t>& slots) const {
  std::vector<uint32_t> cubes;
  std::vector<uint32_t> vectors;
  for (const uint32_t slot : slots)
    (info(slot).is_cube != 0 ? cubes : vectors).push_back(info(slot).index);
  return describe_cores(cubes, vectors);
}

}  // namespace opwright::aicore
