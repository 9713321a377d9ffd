#include "aicore/core_layout.h"

#include <fmt/format.h>

namespace opwright::aicore {
namespace {

std::string as_ranges(const std::vector<uint32_t>& numbers) {
  std::string text;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", numbers[first]);
    if (last > first) text += fmt::format("-{}", numbers[last]);
  }
  return text;
}

}  // namespace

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
  std::string text;
  for (const bool cubes : {true, false}) {
    std::vector<uint32_t> indices;
    for (const uint32_t slot : slots) {
      if ((info(slot).is_cube != 0) == cubes) indices.push_back(info(slot).index);
    }
    if (indices.empty()) continue;
    text += fmt::format("{}{} core{} {}", text.empty() ? "" : " and ", cubes ? "cube" : "vector",
                        indices.size() > 1 ? "s" : "", as_ranges(indices));
  }
  return text;
}

}  // namespace opwright::aicore
