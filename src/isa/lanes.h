// Which elements a vector instruction touches, and where they are.
#pragma once

#include "opwright/isa/elements.h"

namespace opwright::isa {

inline constexpr uint64_t kBlockBytes = 32;
inline constexpr uint32_t kBlockBits = 256;
inline constexpr uint64_t kRepeatBytes = 256;
inline constexpr uint32_t kMaxLanes = 128;

struct MaskRegister {
  uint64_t bits[2] = {~uint64_t{0}, ~uint64_t{0}};
  bool counts = false;  // bits[0] is then the number of elements in all
};

struct Lanes {
  uint64_t bits[2];
  uint64_t repeats;
  uint32_t width;     // lanes in a full repeat
  uint32_t end;       // one past the last active lane
  uint32_t last_end;  // the same, in the last repeat
  bool is_solid;      // no lane before the end is off

  uint32_t end_of(uint64_t repeat) const { return repeat + 1 == repeats ? last_end : end; }
  bool is_on(uint32_t lane) const { return ((bits[lane / 64] >> lane % 64) & 1) != 0; }
  // Whether the active lanes, counted through the repeats, are the first count() of them.
  bool is_run() const { return is_solid && (end == width || repeats <= 1); }
  uint64_t count() const { return repeats == 0 ? 0 : (repeats - 1) * width + last_end; }
};

// The widest operand fills the repeat. Element sizes are powers of two.
constexpr uint32_t lanes_per_repeat(uint32_t element_bits) {
  return element_bits <= 16 ? kMaxLanes : 8 * kBlockBits >> __builtin_ctz(element_bits);
}

inline uint32_t lanes_per_repeat(const ow_vector& instruction) {
  const uint32_t dst = bit_width(static_cast<ow_type>(instruction.dst_type));
  const uint32_t src = bit_width(static_cast<ow_type>(instruction.src_type));
  return lanes_per_repeat(dst > src ? dst : src);
}

inline Lanes counted_lanes(uint64_t count, uint32_t width) {
  const auto last_end = static_cast<uint32_t>((count - 1) & (width - 1)) + 1;
  const uint64_t repeats = count == 0 ? 0 : ((count - 1) >> __builtin_ctz(width)) + 1;
  return {{~uint64_t{0}, ~uint64_t{0}}, repeats, width, width, last_end, true};
}

inline Lanes masked_lanes(const uint64_t (&mask)[2], uint64_t repeats, uint32_t width) {
  const uint64_t low = mask[0] & low_bits(width);
  const uint64_t high = width > 64 ? mask[1] : 0;
  if ((low | high) == 0) return counted_lanes(0, width);
  const auto end =
      static_cast<uint32_t>(high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(low));
  const bool is_solid = low == low_bits(end) && (high == 0 || high == low_bits(end - 64));
  return {{low, high}, repeats, width, end, end, is_solid};
}

// Also gives the instruction's mask its lasting effect on the register.
inline Lanes resolve_lanes(const ow_lanes& lanes, uint32_t width, MaskRegister& mask) {
  const uint64_t first = lanes.mask[0];
  if (lanes.form == OW_LANES_COUNT) mask = MaskRegister();
  if (lanes.form <= OW_LANES_COUNT_ONLY) return counted_lanes(first, width);
  if (lanes.form == OW_LANES_LEADING && !mask.counts) {
    mask.bits[0] = low_bits(first);
    mask.bits[1] = first > 64 ? low_bits(first - 64) : 0;
  } else if (lanes.form != OW_LANES_REGISTER) {
    mask.bits[0] = first;
    mask.bits[1] = lanes.mask[1];
  }
  return mask.counts ? counted_lanes(mask.bits[0] & low_bits(32), width)
                     : masked_lanes(mask.bits, lanes.repeats, width);
}

// An operand with its element size.
class Strided {
 public:
  Strided(const ow_operand& operand, uint32_t element_bits)
      : data_(operand.span != nullptr ? operand.span->data : nullptr),
        block_stride_(operand.block_stride),
        repeat_stride_(operand.repeat_stride),
        bits_(element_bits) {}

  bool exists() const { return data_ != nullptr; }
  Byte* data() const { return data_; }
  uint32_t element_bits() const { return bits_; }
  uint64_t block_stride() const { return block_stride_; }

  Byte* block(uint64_t repeat, uint64_t block) const {
    return data_ + kBlockBytes * (repeat * repeat_stride_ + block * block_stride_);
  }

  uint64_t load(uint64_t repeat, uint64_t lane) const {
    return load_bits(block(repeat, lane * bits_ / kBlockBits), lane * bits_ % kBlockBits, bits_);
  }

  void store(uint64_t repeat, uint64_t lane, uint64_t value) const {
    store_bits(block(repeat, lane * bits_ / kBlockBits), lane * bits_ % kBlockBits, bits_, value);
  }

  uint64_t blocks_in(uint64_t lanes) const { return (lanes * bits_ + kBlockBits - 1) / kBlockBits; }

  // Whether the repeats follow one another with no gap.
  bool is_dense(const Lanes& lanes) const {
    return block_stride_ == 1 &&
           (lanes.repeats <= 1 || repeat_stride_ * kBlockBits == uint64_t{lanes.width} * bits_);
  }

  // Bytes from the start to the end of the furthest block.
  uint64_t reach(uint64_t repeat, uint64_t end) const {
    return kBlockBytes * (repeat * repeat_stride_ + (blocks_in(end) - 1) * block_stride_ + 1);
  }

  uint64_t reach(const Lanes& lanes) const {
    if (lanes.repeats == 0) return 0;
    const uint64_t last = reach(lanes.repeats - 1, lanes.last_end);
    const uint64_t before = lanes.repeats > 1 ? reach(lanes.repeats - 2, lanes.end) : 0;
    return last > before ? last : before;
  }

 private:
  Byte* data_;
  uint64_t block_stride_;
  uint64_t repeat_stride_;
  uint32_t bits_;
};

struct VectorOperands {
  explicit VectorOperands(const ow_vector& instruction)
      : dst_type(static_cast<ow_type>(instruction.dst_type)),
        src_type(static_cast<ow_type>(instruction.src_type)),
        dst(instruction.dst, bit_width(dst_type)),
        src0(instruction.src0, bit_width(src_type)),
        src1(instruction.src1, bit_width(src_type)),
        scalar(instruction.scalar) {}

  uint64_t first(uint64_t repeat, uint32_t lane) const {
    return src0.exists() ? src0.load(repeat, lane) : 0;
  }
  uint64_t second(uint64_t repeat, uint32_t lane) const {
    return src1.exists() ? src1.load(repeat, lane) : scalar;
  }

  ow_type dst_type;
  ow_type src_type;
  Strided dst;
  Strided src0;
  Strided src1;
  uint64_t scalar;
};

template <typename Visit>
void for_each_lane(const Lanes& lanes, uint64_t repeat, Visit visit) {
  for (uint32_t lane = 0; lane < lanes.end_of(repeat); ++lane) {
    if (lanes.is_on(lane)) visit(lane);
  }
}

// Sets each active lane to compute(repeat, lane). A repeat reads all of its inputs before it
// writes, which settles what overlapping operands give.
template <typename Compute>
void write_lanes(const Strided& dst, const Lanes& lanes, Compute compute) {
  for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    uint64_t results[kMaxLanes] = {};
    for_each_lane(lanes, repeat, [&](uint32_t lane) { results[lane] = compute(repeat, lane); });
    for_each_lane(lanes, repeat, [&](uint32_t lane) { dst.store(repeat, lane, results[lane]); });
  }
}

}  // namespace opwright::isa
