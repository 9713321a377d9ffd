// The vector instructions. Each checks its operands, and then runs a SIMD routine where there is
// one, or else the reference. They throw on a fault.
#pragma once

#include "aicore/core.h"
#include "isa/lanes.h"

namespace opwright::aicore {

inline void account_for_vector(Core& core, uint64_t bytes) {
  core.account(bytes);
  // Polling takes a few small instructions at most.
  if (bytes <= 8 * isa::kRepeatBytes) return;
  core.note_progress();
  core.read_ahead().on_compute(bytes);
}

// For an instruction that no polling loop has.
inline void account_for_work(Core& core, uint64_t bytes) {
  core.account(bytes);
  core.note_progress();
}

// Applies the instruction's mask to the core, and accounts for the work.
inline isa::Lanes begin_vector(Core& core, const ow_lanes& given, uint32_t width) {
  const isa::Lanes lanes = isa::resolve_lanes(given, width, core.registers().mask);
  account_for_vector(core, lanes.repeats * isa::kRepeatBytes);
  return lanes;
}

// lanewise.cpp
void elementwise(Core& core, ow_op op, const ow_vector& instruction);
void cast(Core& core, const ow_vector& instruction);
void combine_and_cast(Core& core, ow_op op, const ow_vector& instruction);
void compare(Core& core, const ow_vector& instruction);
void select(Core& core, const ow_vector& instruction, const ow_span* bits);
void iota(Core& core, const ow_vector& instruction, uint64_t step);
void copy_lanes(Core& core, const ow_vector& instruction);

// reduce.cpp
void reduce(Core& core, const ow_reduction& instruction);
float last_extreme(Core& core, uint32_t* index);

// permute.cpp
void gather(Core& core, const ow_vector& instruction);
void scatter(Core& core, const ow_vector& instruction);
void gather_blocks(Core& core, const ow_vector& instruction);
void transpose_blocks(Core& core, const ow_block_transpose& instruction);
uint64_t compress(Core& core, const ow_compression& instruction);
void rearrange(Core& core, const ow_rearrangement& instruction);

// sort.cpp
void sort(Core& core, const ow_sorting& instruction);
void merge(Core& core, const ow_merging& instruction);

}  // namespace opwright::aicore
