// Masks, strides, and how a vector call becomes an instruction.
#pragma once

#include "opwright/isa/elements.h"
#include "opwright_ascendc/tensor.h"

namespace AscendC {

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat, uint8_t src_repeat)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat,
                     uint8_t src0_repeat, uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

inline void SetMaskCount() { ow_set_mask_counts(1); }
inline void SetMaskNorm() { ow_set_mask_counts(0); }
inline void ResetMask() { ow_set_mask(FULL_MASK, FULL_MASK); }

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  ow_set_mask(high, low);
}

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  const auto lanes = static_cast<uint32_t>(length);
  if (kMode == MaskMode::COUNTER) return ow_set_mask(0, lanes);
  ow_set_mask(lanes > 64 ? opwright::isa::low_bits(lanes - 64) : 0, opwright::isa::low_bits(lanes));
}

}  // namespace AscendC

namespace opwright::ascendc {

// Either form of a mask argument: a number of leading lanes, or two words of bits.
class Mask {
 public:
  Mask(uint64_t leading) : words_{leading, 0}, form_(OW_LANES_LEADING) {}

  // For 32-bit types, kernels pass arrays of one word.
  template <typename Words,
            typename = std::enable_if_t<std::is_convertible_v<const Words&, const uint64_t*>>>
  Mask(const Words& words) : words_{words[0], 0}, form_(OW_LANES_BITS) {
    if constexpr (std::extent_v<Words> != 1) words_[1] = words[1];
  }

  ow_lanes lanes(uint32_t repeats, bool sets_mask) const {
    return {{words_[0], words_[1]}, repeats, sets_mask ? form_ : OW_LANES_REGISTER};
  }

 private:
  uint64_t words_[2];
  ow_lane_form form_;
};

// Says which lanes an instruction covers, and how far apart they lie.
struct Layout {
  ow_lanes lanes;
  uint32_t block_strides[3];  // of dst, src0 and src1
  uint32_t repeat_strides[3];
};

template <typename Dst, typename Src = Dst>
Layout counted(uint32_t count, bool sets_mask = true) {
  constexpr uint32_t kDstBits = kBitsOf<Dst>;
  constexpr uint32_t kSrcBits = kBitsOf<Src>;
  constexpr uint32_t kWidest = kDstBits > kSrcBits ? kDstBits : kSrcBits;
  constexpr uint32_t kDst = 8 * kDstBits / kWidest;
  constexpr uint32_t kSrc = 8 * kSrcBits / kWidest;
  return {{{count, 0}, 0, sets_mask ? OW_LANES_COUNT : OW_LANES_COUNT_ONLY},
          {1, 1, 1},
          {kDst, kSrc, kSrc}};
}

inline Layout strided(const ow_lanes& lanes, const AscendC::UnaryRepeatParams& p) {
  return {lanes, {p.dstBlkStride, p.srcBlkStride, 0}, {p.dstRepStride, p.srcRepStride, 0}};
}

inline Layout strided(const ow_lanes& lanes, const AscendC::BinaryRepeatParams& p) {
  return {lanes,
          {p.dstBlkStride, p.src0BlkStride, p.src1BlkStride},
          {p.dstRepStride, p.src0RepStride, p.src1RepStride}};
}

// The second input: a tensor, one number for all lanes, or nothing.
struct Second {
  const ow_span* span = nullptr;
  uint64_t scalar = 0;
};

template <typename T>
Second second(const AscendC::LocalTensor<T>& tensor) {
  return {&tensor.span(), 0};
}

template <typename T>
Second second(const T& scalar) {
  return {nullptr, bits_of(scalar)};
}

template <typename Dst, typename Src = Dst>
ow_vector vector(const char* name, const ow_span* dst, const ow_span* src0, const Second& src1,
                 const Layout& layout, int mode = 0) {
  return {name,
          {dst, layout.block_strides[0], layout.repeat_strides[0]},
          {src0, layout.block_strides[1], layout.repeat_strides[1]},
          {src1.span, layout.block_strides[2], layout.repeat_strides[2]},
          layout.lanes,
          src1.scalar,
          kTypeOf<Dst>,
          kTypeOf<Src>,
          static_cast<uint8_t>(mode)};
}

template <void (*kEntry)(const ow_vector*), typename Dst, typename Src>
void issue(const char* name, const AscendC::LocalTensor<Dst>& dst,
           const AscendC::LocalTensor<Src>& src0, const Second& src1, const Layout& layout,
           int mode = 0) {
  const ow_vector instruction =
      vector<Dst, Src>(name, &dst.span(), &src0.span(), src1, layout, mode);
  kEntry(&instruction);
}

}  // namespace opwright::ascendc
