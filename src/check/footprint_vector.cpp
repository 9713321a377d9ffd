// The footprints of the vector unit's instructions, exact to the lane.
#include "check/footprint.h"
#include "isa/compare.h"
#include "isa/permute.h"
#include "isa/reduce.h"
#include "isa/sort.h"

namespace opwright::check {
namespace {

using aicore::Core;
using announced::Lanewise;
using isa::kBlockBytes;
using isa::Lanes;

uint64_t whole_bytes(uint64_t bits) { return (bits + 7) / 8; }

// Lanes `first` up to `end` of one repeat.
void add_lanes(Access& access, const ow_operand& operand, uint32_t bits, uint64_t repeat,
               uint64_t first, uint64_t end) {
  const uint64_t start = kBlockBytes * repeat * operand.repeat_stride;
  const uint64_t stop = whole_bytes(end * bits);
  for (uint64_t at = first * bits / 8; at < stop;) {
    const uint64_t block = at / kBlockBytes;
    const uint64_t next =
        operand.block_stride == 1 ? stop : std::min(stop, (block + 1) * kBlockBytes);
    access.add(start + block * operand.block_stride * kBlockBytes + at % kBlockBytes, next - at);
    at = next;
  }
}

void add_operand(Footprint& print, const char* role, const ow_operand& operand, uint32_t bits,
                 const Lanes& lanes, Access::Mode mode) {
  if (operand.span == nullptr) return;
  Access& access = print.add(role, *operand.span, mode);
  if (lanes.is_run() && isa::Strided(operand, bits).is_dense(lanes))
    return access.add(0, whole_bytes(lanes.count() * bits));
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const uint32_t end = lanes.end_of(repeat);
    for (uint32_t first = 0, stop = 0; first < end; first = stop + 1) {
      for (stop = lanes.is_solid ? end : first; stop < end && lanes.is_on(stop);) ++stop;
      if (stop > first) add_lanes(access, operand, bits, repeat, first, stop);
    }
  }
}

void note_fields(Footprint& print, Core& core, const ow_lanes& lanes, uint32_t width,
                 std::initializer_list<const ow_operand*> operands) {
  if (lanes.form <= OW_LANES_COUNT_ONLY)
    return print.fields.push_back({"count", lanes.mask[0], true});
  if (!core.registers().mask.counts) {
    print.fields.push_back({"number of repeats", lanes.repeats, true});
    if (lanes.form == OW_LANES_LEADING && lanes.mask[0] > width && lanes.repeats > 0)
      print.excess_mask = static_cast<uint32_t>(std::min<uint64_t>(lanes.mask[0], UINT32_MAX));
  }
  for (const ow_operand* operand : operands) {
    if (operand->span == nullptr) continue;
    print.fields.push_back({"repeat stride", operand->repeat_stride, false});
    print.fields.push_back({"block stride", operand->block_stride, false});
  }
}

// The instruction has checked the offsets, but may since have overwritten them.
void add_indexed(Footprint& print, Core& core, const ow_vector& vector, const Lanes& lanes,
                 const char* role, const ow_span& span, Access::Mode mode) {
  const uint64_t bytes = isa::bit_width(static_cast<ow_type>(vector.dst_type)) / 8;
  add_operand(print, kOffsets, {vector.src1.span, 1, lanes.width / 8}, 32, lanes, Access::kRead);
  const uint64_t room = core.memory().capacity(OW_UB) - core.memory().offset_of(span.data, OW_UB);
  Access& access = print.add(role, span, mode);
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    isa::for_each_lane(lanes, repeat, [&](uint32_t lane) {
      const uint64_t offset = isa::gather_offset(vector, lanes, repeat, lane);
      if (offset + bytes <= room) access.add(offset, bytes);
    });
  }
}

void trace_block_gather(Footprint& print, Core& core, const ow_vector& vector) {
  const uint64_t blocks = 8 * uint64_t{vector.lanes.repeats};
  const ow_span& src = *vector.src0.span;
  const uint64_t room = core.memory().capacity(OW_UB) - core.memory().offset_of(src.data, OW_UB);
  print.add(kOffsets, *vector.src1.span, Access::kRead).add(0, 4 * blocks);
  Access& source = print.add(kSource, src, Access::kRead);
  for (uint64_t i = 0; i < blocks; ++i) {
    const uint64_t offset = isa::load_bits(vector.src1.span->data, 32 * i, 32);
    if (offset + kBlockBytes <= room) source.add(offset, kBlockBytes);
  }
  add_operand(print, kDestination, vector.dst, 16, isa::counted_lanes(16 * blocks, isa::kMaxLanes),
              Access::kWrite);
}

void trace_row_copies(Footprint& print, Core& core, const ow_vector& vector) {
  const uint32_t bits = isa::bit_width(static_cast<ow_type>(vector.dst_type));
  const uint64_t count = lanes_of(core, vector.lanes, isa::lanes_per_repeat(bits)).count();
  for (const bool writes : {false, true}) {
    const ow_operand& operand = writes ? vector.dst : vector.src0;
    Access& access = print.add(writes ? kDestination : kSource, *operand.span,
                               writes ? Access::kWrite : Access::kRead);
    for (uint64_t row = 0; row < vector.lanes.repeats; ++row)
      add_lanes(access, operand, bits, row, 0, count);
  }
}

}  // namespace

// Applying an instruction's mask a second time changes nothing.
Lanes lanes_of(Core& core, const ow_lanes& given, uint32_t width) {
  isa::MaskRegister mask = core.registers().mask;
  return isa::resolve_lanes(given, width, mask);
}

void trace(Footprint& print, Core& core, const Lanewise& instruction) {
  const ow_vector& vector = *instruction.vector;
  if (instruction.form == Lanewise::kGatherBlocks) return trace_block_gather(print, core, vector);
  if (instruction.form == Lanewise::kCopyLanes && core.registers().mask.counts)
    return trace_row_copies(print, core, vector);
  Lanes lanes = lanes_of(core, vector.lanes, isa::lanes_per_repeat(vector));
  note_fields(print, core, vector.lanes, lanes.width, {&vector.dst, &vector.src0, &vector.src1});
  if (lanes.repeats == 0) return;
  const uint32_t dst_bits = isa::bit_width(static_cast<ow_type>(vector.dst_type));
  const uint32_t src_bits = isa::bit_width(static_cast<ow_type>(vector.src_type));
  if (instruction.form == Lanewise::kScatter) {
    add_operand(print, kSource, vector.src0, src_bits, lanes, Access::kRead);
    return add_indexed(print, core, vector, lanes, kDestination, *vector.dst.span, Access::kWrite);
  }
  if (instruction.form == Lanewise::kCompare && vector.dst.span == nullptr && lanes.repeats > 1)
    lanes = isa::counted_lanes(lanes.width, lanes.width);
  if (instruction.form == Lanewise::kGather) {
    add_indexed(print, core, vector, lanes, kSource, *vector.src0.span, Access::kRead);
  } else {
    const bool has_two = vector.src1.span != nullptr;
    add_operand(print, has_two ? "the first source" : kSource, vector.src0, src_bits, lanes,
                Access::kRead);
    add_operand(print, "the second source", vector.src1, src_bits, lanes, Access::kRead);
  }
  if (instruction.bits != nullptr) {
    const bool goes_on = isa::selection_bits_per_repeat(vector, lanes) != 0;
    print.add("the selection mask", *instruction.bits, Access::kRead)
        .add(0, whole_bytes(goes_on ? lanes.count() : lanes.end));
  }
  if (instruction.form != Lanewise::kCompare) {
    add_operand(print, kDestination, vector.dst, dst_bits, lanes,
                isa::reads_destination(instruction.op) ? Access::kUpdate : Access::kWrite);
  } else if (vector.dst.span != nullptr) {
    print.add(kDestination, *vector.dst.span, Access::kWrite).add(0, whole_bytes(lanes.count()));
  }
}

void trace(Footprint& print, Core& core, const ow_reduction* instruction) {
  const uint32_t bits = isa::bit_width(static_cast<ow_type>(instruction->type));
  const Lanes lanes = lanes_of(core, instruction->lanes, isa::lanes_per_repeat(bits));
  note_fields(print, core, instruction->lanes, lanes.width, {&instruction->src});
  if (lanes.repeats == 0) return;
  add_operand(print, kSource, instruction->src, bits, lanes, Access::kRead);
  const isa::ReductionOutput output(*instruction, lanes);
  Access& dst = print.add(kDestination, *instruction->dst.span, Access::kWrite);
  if (instruction->scope == OW_ALL_REPEATS) return dst.add(0, output.result_bytes());
  const uint32_t group = output.lanes_per_result();
  for (uint64_t repeat = 0; repeat < lanes.repeats && group > 0; ++repeat) {
    for (uint32_t first = 0; first < lanes.end_of(repeat); first += group) {
      if (isa::has_active_lane(lanes, repeat, first, group))
        dst.add(output.reach(repeat, first), output.result_bytes());
    }
  }
}

void trace(Footprint& print, Core& /*core*/, const announced::Compression& instruction) {
  const ow_compression& compression = *instruction.compression;
  print.fields.push_back({"number of repeats", compression.repeats, true});
  const auto add = [&](const char* role, const ow_operand& operand, uint32_t bits) {
    Access& access = print.add(role, *operand.span, Access::kRead);
    for (uint64_t repeat = 0; repeat < compression.repeats; ++repeat)
      add_lanes(access, operand, bits, repeat, 0, compression.elements);
  };
  add(kSource, compression.src, 8 * compression.element_bytes);
  if (compression.pattern.span != nullptr) add("the pattern", compression.pattern, 1);
  print.add(kDestination, *compression.dst, Access::kWrite)
      .add(0, instruction.kept * compression.element_bytes);
}

void trace(Footprint& print, Core& /*core*/, const ow_rearrangement* instruction) {
  const auto add = [&](Access& access, const uint32_t(&steps)[3], uint64_t offset) {
    // The axis with the shortest steps goes innermost, so that elements join.
    int axes[] = {0, 1, 2};
    for (const int first : {0, 1, 0}) {
      if (steps[axes[first]] < steps[axes[first + 1]]) std::swap(axes[first], axes[first + 1]);
    }
    const uint32_t* extents = instruction->extents;
    for (uint64_t i = 0; i < extents[axes[0]]; ++i) {
      for (uint64_t j = 0; j < extents[axes[1]]; ++j) {
        access.add_rows(extents[axes[2]], steps[axes[2]], instruction->element_bytes,
                        offset + i * steps[axes[0]] + j * steps[axes[1]]);
      }
    }
  };
  add(print.add(kSource, *instruction->src, Access::kRead), instruction->src_steps,
      instruction->src_offset);
  add(print.add(kDestination, *instruction->dst, Access::kWrite), instruction->dst_steps,
      instruction->dst_offset);
}

void trace(Footprint& print, Core& /*core*/, const ow_block_transpose* instruction) {
  const uint64_t bytes = instruction->element_bytes == 1 ? kBlockBytes / 2 : kBlockBytes;
  print.fields.push_back({"number of repeats", instruction->repeats, true});
  for (const ow_span& block : instruction->src) {
    print.add(kSource, block, Access::kRead)
        .add_rows(instruction->repeats, instruction->src_stride * kBlockBytes, bytes,
                  instruction->src_is_high != 0 ? kBlockBytes - bytes : 0);
  }
  for (const ow_span& block : instruction->dst) {
    print.add(kDestination, block, Access::kWrite)
        .add_rows(instruction->repeats, instruction->dst_stride * kBlockBytes, bytes,
                  instruction->dst_is_high != 0 ? kBlockBytes - bytes : 0);
  }
}

void trace(Footprint& print, Core& /*core*/, const ow_sorting* instruction) {
  const uint64_t count = uint64_t{instruction->runs} * instruction->run_length;
  print.add("the scores", *instruction->scores, Access::kRead)
      .add(0, count * isa::bit_width(static_cast<ow_type>(instruction->type)) / 8);
  print.add("the indices", *instruction->indices, Access::kRead).add(0, 4 * count);
  print.add(kDestination, *instruction->dst, Access::kWrite).add(0, count * isa::kRecordBytes);
}

void trace(Footprint& print, Core& core, const ow_merging* instruction) {
  const uint64_t pitch = isa::records_per_merge(*instruction) * isa::kRecordBytes;
  uint64_t written = 0;
  for (int list = 0; list < 4; ++list) {
    if (instruction->lists[list] == nullptr) continue;
    print.fields.push_back({"list's length", instruction->lengths[list], false});
    const uint64_t bytes = core.registers().merge_counts[list] * isa::kRecordBytes;
    print.add("a source list", *instruction->lists[list], Access::kRead)
        .add_rows(instruction->repeats, pitch, bytes);
    written += bytes;
  }
  print.add(kDestination, *instruction->dst, Access::kWrite)
      .add_rows(instruction->repeats, pitch, written);
}

}  // namespace opwright::check
