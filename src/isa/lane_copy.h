#pragma once

#include "isa/lanes.h"

namespace opwright::isa {

// Calls copy(instruction) for the elementwise copies that make up a mask-driven one. In counter
// mode each repeat is a counted copy of its own, whose blocks go on past the eighth.
template <typename Copy>
void for_each_lane_copy(const ow_vector& instruction, bool mask_counts, Copy copy) {
  ow_span dst = *instruction.dst.span;
  ow_span src = *instruction.src0.span;
  ow_vector row = instruction;
  if (mask_counts) {
    row.dst = {&dst, instruction.dst.block_stride, 8 * instruction.dst.block_stride};
    row.src0 = {&src, instruction.src0.block_stride, 8 * instruction.src0.block_stride};
  }
  for (uint32_t repeat = 0; repeat < (mask_counts ? instruction.lanes.repeats : 1); ++repeat) {
    copy(row);
    dst.data += instruction.dst.repeat_stride * kBlockBytes;
    src.data += instruction.src0.repeat_stride * kBlockBytes;
  }
}

}  // namespace opwright::isa
