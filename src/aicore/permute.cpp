// The instructions that move elements between lanes.
#include "isa/permute.h"

#include <algorithm>
#include <cstring>

#include "aicore/staging.h"
#include "aicore/vector_unit.h"
#include "isa/blocks.h"

namespace opwright::aicore {
namespace {

uint64_t furthest_offset(const ow_vector& instruction, const isa::Lanes& lanes) {
  uint32_t furthest = 0;
  const auto visit = [&](uint64_t element) {
    uint32_t offset = 0;
    std::memcpy(&offset, instruction.src1.span->data + sizeof offset * element, sizeof offset);
    furthest = std::max(furthest, offset + static_cast<uint32_t>(instruction.scalar));
  };
  if (lanes.is_run()) {
    for (uint64_t element = 0; element < lanes.count(); ++element) visit(element);
    return furthest;
  }
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    isa::for_each_lane(lanes, repeat, [&](uint32_t lane) { visit(repeat * lanes.width + lane); });
  }
  return furthest;
}

// Offsets that the instruction itself overwrote would be unchecked.
ow_span set_offsets_aside(Core& core, const ow_vector& instruction, uint64_t count) {
  ow_span copy = *instruction.src1.span;
  const Byte* offsets = core.local("the offsets", copy, 4 * count);
  copy.data = static_cast<Byte*>(std::memcpy(core.scratch(), offsets, 4 * count));
  return copy;
}

}  // namespace

void gather(Core& core, const ow_vector& instruction) {
  const isa::Lanes lanes =
      begin_vector(core, instruction.lanes, isa::lanes_per_repeat(instruction));
  if (lanes.repeats == 0) return;
  const isa::VectorOperands v(instruction);
  const uint32_t element_bytes = v.dst.element_bits() / 8;
  const uint64_t count = lanes.count();
  Byte* dst = core.local("the destination", *instruction.dst.span, v.dst.reach(lanes));
  const Byte* offsets = core.local("the offsets", *instruction.src1.span, 4 * count);
  const uint64_t src_bytes = furthest_offset(instruction, lanes) + element_bytes;
  const Byte* src = core.local("the source", *instruction.src0.span, src_bytes, element_bytes);
  ow_span checked = *instruction.src1.span;
  if (overlaps(dst, v.dst.reach(lanes), offsets, 4 * count)) {
    checked = set_offsets_aside(core, instruction, count);
    offsets = checked.data;
  }
  if (!lanes.is_run() || !v.dst.is_dense(lanes) ||
      overlaps(dst, count * element_bytes, src, src_bytes)) {
    ow_vector safe = instruction;
    safe.src1.span = &checked;
    return isa::gather(safe, lanes);
  }
  const auto base = static_cast<uint32_t>(instruction.scalar);
  with_element_size(element_bytes, [&](auto element) {
    for (uint64_t i = 0; i < count; ++i) {
      uint32_t offset = 0;
      std::memcpy(&offset, offsets + sizeof offset * i, sizeof offset);
      std::memcpy(dst + i * sizeof element, src + (base + offset), sizeof element);
    }
  });
}

void scatter(Core& core, const ow_vector& instruction) {
  const isa::Lanes lanes =
      begin_vector(core, instruction.lanes, isa::lanes_per_repeat(instruction));
  if (lanes.repeats == 0) return;
  const isa::VectorOperands v(instruction);
  const uint32_t element_bytes = v.dst.element_bits() / 8;
  core.local("the source", *instruction.src0.span, v.src0.reach(lanes));
  const ow_span offsets = set_offsets_aside(core, instruction, lanes.count());
  ow_vector safe = instruction;
  safe.src1.span = &offsets;
  core.local("the destination", *instruction.dst.span, furthest_offset(safe, lanes) + element_bytes,
             element_bytes);
  isa::scatter(safe, lanes);
}

void gather_blocks(Core& core, const ow_vector& instruction) {
  const uint64_t repeats = instruction.lanes.repeats;
  if (repeats == 0) return;
  account_for_work(core, repeats * isa::kRepeatBytes);
  const ow_span offsets = set_offsets_aside(core, instruction, 8 * repeats);
  uint64_t furthest = 0;
  for (uint64_t i = 0; i < 8 * repeats; ++i) {
    const uint64_t offset = isa::load_bits(offsets.data, 32 * i, 32);
    if (offset % isa::kBlockBytes != 0)
      fail(OW_HAZARD_MISALIGNED, "offset {} is {}, which is not a multiple of 32", i, offset);
    furthest = std::max(furthest, offset);
  }
  core.local("the source", *instruction.src0.span, furthest + isa::kBlockBytes);
  core.local("the destination", *instruction.dst.span,
             isa::Strided(instruction.dst, 8).reach(repeats - 1, isa::kRepeatBytes));
  ow_vector safe = instruction;
  safe.src1.span = &offsets;
  isa::gather_blocks(safe);
}

void transpose_blocks(Core& core, const ow_block_transpose& instruction) {
  if (instruction.repeats == 0) return;
  account_for_work(core, instruction.repeats * 16 * isa::kBlockBytes);
  const auto reach = [&](uint64_t stride) {
    return ((instruction.repeats - 1) * stride + 1) * isa::kBlockBytes;
  };
  for (const ow_span& block : instruction.dst)
    core.local("a block of the destination", block, reach(instruction.dst_stride));
  for (const ow_span& block : instruction.src)
    core.local("a block of the source", block, reach(instruction.src_stride));
  isa::transpose_blocks(instruction);
}

uint64_t compress(Core& core, const ow_compression& instruction) {
  if (instruction.repeats == 0 || instruction.elements == 0) return 0;
  account_for_work(core, uint64_t{instruction.repeats} * instruction.elements);
  const uint32_t last = instruction.repeats - 1;
  const isa::Strided src(instruction.src, 8 * instruction.element_bytes);
  const isa::Strided pattern(instruction.pattern, 1);
  core.local("the source", *instruction.src.span, src.reach(last, instruction.elements));
  if (instruction.pattern.span != nullptr) {
    core.local("the pattern", *instruction.pattern.span, pattern.reach(last, instruction.elements));
  }

  // How much is written depends on the data, so it is packed aside and checked before it lands.
  uint64_t bytes = 0;
  with_element_size(instruction.element_bytes, [&](auto element) {
    constexpr uint32_t kPerBlock = isa::kBlockBytes / sizeof element;
    for (uint32_t repeat = 0; repeat <= last; ++repeat) {
      for (uint32_t first = 0; first < instruction.elements; first += 32) {
        uint32_t kept = instruction.fixed_pattern;
        if (pattern.exists()) std::memcpy(&kept, pattern.block(repeat, 0) + first / 8, sizeof kept);
        kept &= static_cast<uint32_t>(isa::low_bits(instruction.elements - first));
        for (; kept != 0 && bytes < Core::kScratchBytes;
             kept &= kept - 1, bytes += sizeof element) {
          const uint32_t index = first + __builtin_ctz(kept);
          std::memcpy(core.scratch() + bytes,
                      src.block(repeat, index / kPerBlock) + index % kPerBlock * sizeof element,
                      sizeof element);
        }
      }
    }
  });
  std::memcpy(core.local("the destination", *instruction.dst, bytes), core.scratch(), bytes);
  return bytes / instruction.element_bytes;
}

void rearrange(Core& core, const ow_rearrangement& instruction) {
  const ow_rearrangement& r = instruction;
  const uint64_t dst_bytes = isa::rearrangement_reach(r, r.dst_steps, r.dst_offset);
  const uint64_t src_bytes = isa::rearrangement_reach(r, r.src_steps, r.src_offset);
  if (dst_bytes == 0) return;
  account_for_work(core, dst_bytes);
  const Byte* dst = core.local("the destination", *r.dst, dst_bytes);
  const Byte* src = core.local("the source", *r.src, src_bytes);
  if (overlaps(dst, dst_bytes, src, src_bytes)) {
    src = static_cast<const Byte*>(std::memcpy(core.scratch(), src, src_bytes));
  }
  const uint64_t count = r.extents[2];
  const uint64_t dst_step = r.dst_steps[2];
  const uint64_t src_step = r.src_steps[2];
  with_element_size(r.element_bytes, [&](auto element) {
    constexpr size_t kSize = sizeof element;
    isa::for_each_row(r, src, [=](Byte* to, const Byte* from) {
      if (dst_step == kSize && src_step == kSize) {
        std::memcpy(to, from, count * kSize);
      } else if (dst_step == kSize && src_step == 0) {
        auto value = element;
        std::memcpy(&value, from, kSize);
        for (uint64_t i = 0; i < count; ++i) std::memcpy(to + i * kSize, &value, kSize);
      } else {
        for (uint64_t i = 0; i < count; ++i)
          std::memcpy(to + i * dst_step, from + i * src_step, kSize);
      }
    });
  });
}

}  // namespace opwright::aicore
