// The instructions whose every lane depends on the same lane of the inputs.
#include "aicore/staging.h"
#include "aicore/vector_unit.h"
#include "isa/cast.h"
#include "isa/compare.h"
#include "isa/elementwise.h"
#include "isa/lane_copy.h"

namespace opwright::aicore {
namespace {

using isa::Lanes;
using isa::Strided;
using isa::VectorOperands;

simd::Second second_of(const ow_vector& instruction) {
  return instruction.src1.span != nullptr ? simd::kArray : simd::kScalar;
}

void prepare(Core& core, const char* role, const ow_operand& operand, const Strided& strided,
             const Lanes& lanes) {
  if (operand.span != nullptr) core.local(role, *operand.span, strided.reach(lanes));
}

void prepare_sources(Core& core, const ow_vector& instruction, const Lanes& lanes) {
  const VectorOperands v(instruction);
  prepare(core, "the first source", instruction.src0, v.src0, lanes);
  prepare(core, "the second source", instruction.src1, v.src1, lanes);
}

void prepare_all(Core& core, const ow_vector& instruction, const Lanes& lanes) {
  prepare(core, "the destination", instruction.dst, VectorOperands(instruction).dst, lanes);
  prepare_sources(core, instruction, lanes);
}

// Whether a routine, going forward, gives what the reference gives.
bool can_run_in_place(const Byte* dst, uint64_t dst_bytes, const Byte* src, uint64_t src_bytes) {
  return !overlaps(dst, dst_bytes, src, src_bytes) || (dst == src && dst_bytes <= src_bytes);
}

// All operands are plain arrays, and one call does it, unless they overlap awkwardly.
template <typename Routine>
[[gnu::always_inline]] inline bool run_arrays(Core& core, const ow_vector& instruction,
                                              uint64_t count, bool reads_dst, Routine routine) {
  const uint64_t dst_bytes = count * isa::bit_width(static_cast<ow_type>(instruction.dst_type)) / 8;
  const uint64_t src_bytes = count * isa::bit_width(static_cast<ow_type>(instruction.src_type)) / 8;
  Byte* dst = instruction.dst.span->data;
  core.memory().check("the destination", *instruction.dst.span, dst_bytes, isa::kBlockBytes);
  // Null where it overlaps.
  const auto source = [&](const char* role, const ow_span* span) __attribute__((always_inline))
                          ->const void* {
    if (span == nullptr) return &instruction.scalar;
    core.memory().check(role, *span, src_bytes, isa::kBlockBytes);
    if (!can_run_in_place(dst, dst_bytes, span->data, src_bytes)) return nullptr;
    return core.deferred().source_of(span->data, src_bytes);
  };
  const void* a = source("the first source", instruction.src0.span);
  const void* b = source("the second source", instruction.src1.span);
  if (a == nullptr || b == nullptr) return false;
  if (reads_dst) core.deferred().settle_local(dst, dst_bytes);
  core.deferred().discard(dst, dst_bytes);
  routine(dst, a, b, count, 0);
  return true;
}

template <typename Routine>
bool run_dense(Core& core, const ow_vector& instruction, const Lanes& lanes, bool reads_dst,
               Routine routine) {
  const VectorOperands v(instruction);
  return lanes.is_run() && v.dst.is_dense(lanes) && (!v.src0.exists() || v.src0.is_dense(lanes)) &&
         (!v.src1.exists() || v.src1.is_dense(lanes)) &&
         run_arrays(core, instruction, lanes.count(), reads_dst, routine);
}

template <typename Routine>
[[gnu::noinline]] void run_by_repeat(Core& core, const ow_vector& instruction, const Lanes& lanes,
                                     bool reads_dst, Routine routine) {
  prepare_all(core, instruction, lanes);
  const VectorOperands v(instruction);
  const auto* scalar = reinterpret_cast<const Byte*>(&instruction.scalar);
  alignas(64) Byte staged[3][isa::kRepeatBytes];
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const uint32_t end = lanes.end_of(repeat);
    const uint64_t dst_bytes = uint64_t{end} * v.dst.element_bits() / 8;
    const uint64_t src_bytes = uint64_t{end} * v.src0.element_bits() / 8;
    const Byte* a = v.src0.exists() ? view(v.src0, repeat, end, staged[0]) : scalar;
    const Byte* b = v.src1.exists() ? view(v.src1, repeat, end, staged[1]) : scalar;
    Byte* dst = v.dst.block(repeat, 0);
    if (lanes.is_solid && is_contiguous(v.dst, end) &&
        can_run_in_place(dst, dst_bytes, a, src_bytes) &&
        can_run_in_place(dst, dst_bytes, b, src_bytes)) {
      routine(dst, a, b, end, repeat);
      continue;
    }
    if (reads_dst) collect(v.dst, repeat, end, staged[2]);
    routine(staged[2], a, b, end, repeat);
    scatter(v.dst, lanes, repeat, staged[2]);
  }
}

Lanes begin(Core& core, const ow_vector& instruction) {
  return begin_vector(core, instruction.lanes, isa::lanes_per_repeat(instruction));
}

auto as_routine(simd::Map map) {
  return [map](void* dst, const void* a, const void* b, size_t count, uint64_t /*repeat*/) {
    map(dst, a, b, count);
  };
}

[[gnu::noinline]] void run_masked(Core& core, const ow_vector& instruction, bool reads_dst,
                                  simd::Map map) {
  const Lanes lanes = begin(core, instruction);
  if (lanes.repeats > 0 && !run_dense(core, instruction, lanes, reads_dst, as_routine(map))) {
    run_by_repeat(core, instruction, lanes, reads_dst, as_routine(map));
  }
}

// Most instructions come by count, and on small tiles working out their lanes would cost more than
// the arithmetic.
[[gnu::always_inline]] inline void run_map(Core& core, const ow_vector& instruction, bool reads_dst,
                                           simd::Map map) {
  const uint64_t count = instruction.lanes.mask[0];
  if (instruction.lanes.form == OW_LANES_COUNT && count > 0) {
    core.registers().mask = {};
    account_for_vector(core,
                       count * isa::bit_width(static_cast<ow_type>(instruction.dst_type)) / 8);
    if (run_arrays(core, instruction, count, reads_dst, as_routine(map))) return;
  }
  run_masked(core, instruction, reads_dst, map);
}

// For an instruction that runs its reference.
Lanes begin_in_place(Core& core, const ow_vector& instruction) {
  const Lanes lanes = begin(core, instruction);
  if (lanes.repeats > 0) prepare_all(core, instruction, lanes);
  return lanes;
}

[[gnu::noinline]] void run_reference(Core& core, ow_op op, const ow_vector& instruction) {
  isa::elementwise(op, instruction, begin_in_place(core, instruction));
}

}  // namespace

void elementwise(Core& core, ow_op op, const ow_vector& instruction) {
  const simd::Second second = second_of(instruction);
  const simd::Map map = instruction.dst_type == instruction.src_type
                            ? core.simd().map[op][instruction.dst_type][second]
                            : core.simd().mul_add_half_to_float[second];
  if (map == nullptr) return run_reference(core, op, instruction);
  run_map(core, instruction, isa::reads_destination(op), map);
}

void cast(Core& core, const ow_vector& instruction) {
  const bool is_float_to_half =
      instruction.src_type == OW_FLOAT32 && instruction.dst_type == OW_FLOAT16;
  if (instruction.mode >= OW_ROUNDING_COUNT)
    fail(OW_HAZARD_INVALID_ARGUMENT, "the rounding mode is invalid");
  if (instruction.mode == OW_ROUND_TO_ODD && !is_float_to_half) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "the chip has CAST_ODD only from float to half");
  }
  const simd::Map map =
      core.simd().convert[instruction.dst_type][instruction.src_type][instruction.mode];
  if (map != nullptr) return run_map(core, instruction, false, map);
  isa::cast(instruction, begin_in_place(core, instruction), core.registers().dequant_scale);
}

void combine_and_cast(Core& core, ow_op op, const ow_vector& instruction) {
  isa::combine_and_cast(op, instruction, begin_in_place(core, instruction),
                        core.registers().dequant_scale);
}

void compare(Core& core, const ow_vector& instruction) {
  if (instruction.mode >= OW_PREDICATE_COUNT)
    fail(OW_HAZARD_INVALID_ARGUMENT, "the comparison mode is invalid");
  if (instruction.src_type == OW_INT32 && instruction.mode != OW_EQ) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "the chip compares int32 only with CMPMODE::EQ");
  }
  Lanes lanes = begin(core, instruction);
  if (lanes.repeats == 0) return;
  Byte* bits = core.registers().compare;
  if (instruction.dst.span != nullptr) {
    bits = core.local("the destination", *instruction.dst.span, (lanes.count() + 7) / 8);
  } else if (lanes.repeats > 1) {
    lanes = isa::counted_lanes(lanes.width, lanes.width);
  }
  prepare_sources(core, instruction, lanes);

  const simd::Compare routine =
      core.simd().compare[instruction.mode][instruction.src_type][second_of(instruction)];
  if (routine == nullptr || !lanes.is_solid) return isa::compare(instruction, lanes, bits);
  const VectorOperands v(instruction);
  alignas(64) Byte staged[2][isa::kRepeatBytes];
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const uint32_t end = lanes.end_of(repeat);
    const void* b = &instruction.scalar;
    if (v.src1.exists()) b = view(v.src1, repeat, end, staged[1]);
    routine(bits + repeat * lanes.width / 8, view(v.src0, repeat, end, staged[0]), b, end);
  }
}

void select(Core& core, const ow_vector& instruction, const ow_span* bits) {
  const Lanes lanes = begin(core, instruction);
  if (lanes.repeats == 0) return;
  const uint64_t step = isa::selection_bits_per_repeat(instruction, lanes);
  if (bits == nullptr && step != 0)
    fail(OW_HAZARD_INVALID_ARGUMENT, "the compare register holds one repeat only");
  const uint64_t bytes = ((step != 0 ? lanes.count() : lanes.end) + 7) / 8;
  const Byte* chosen =
      bits != nullptr ? core.local("the selection mask", *bits, bytes) : core.registers().compare;

  const simd::Select choose = core.simd().select[instruction.dst_type][second_of(instruction)];
  if (choose == nullptr) {
    prepare_all(core, instruction, lanes);
    return isa::select(instruction, lanes, chosen);
  }
  const auto routine = [&](void* dst, const void* a, const void* b, size_t count, uint64_t repeat) {
    choose(dst, chosen + repeat * step / 8, a, b, count);
  };
  if (step == 0 || !run_dense(core, instruction, lanes, false, routine)) {
    run_by_repeat(core, instruction, lanes, false, routine);
  }
}

void iota(Core& core, const ow_vector& instruction, uint64_t step) {
  const Lanes lanes = begin_in_place(core, instruction);
  const VectorOperands v(instruction);
  const simd::Map routine = core.simd().iota[v.dst_type];
  if (routine == nullptr || !lanes.is_run() || !v.dst.is_dense(lanes))
    return isa::iota(instruction, lanes, step);
  routine(v.dst.data(), &instruction.scalar, &step, lanes.count());
}

void copy_lanes(Core& core, const ow_vector& instruction) {
  isa::for_each_lane_copy(instruction, core.registers().mask.counts,
                          [&](const ow_vector& row) { elementwise(core, OW_OP_IDENTITY, row); });
}

}  // namespace opwright::aicore
