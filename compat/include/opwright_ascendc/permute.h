// Calls that move elements inside UB.
#pragma once

#include "opwright_ascendc/vector.h"

namespace AscendC {

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat)
      : dstStride(dst_block),
        srcStride(src_block),
        dstRepeatSize(dst_repeat),
        srcRepeatSize(src_repeat) {}

  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  GatherRepeatParams(uint8_t block, uint8_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t dstRepStride = 8;
};

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(uint8_t src_block, uint16_t repeats, uint16_t src_repeat, uint8_t pattern_repeat)
      : src0BlockStride(src_block),
        repeatTimes(repeats),
        src0RepeatStride(src_repeat),
        src1RepeatStride(pattern_repeat) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace opwright::ascendc {

template <typename T>
void gather(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
            const AscendC::LocalTensor<uint32_t>& offsets, uint32_t base, const Layout& layout) {
  issue<ow_gather>("Gather", dst, src, {&offsets.span(), base}, layout);
}

template <typename T>
uint64_t compress(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                  const ow_span* pattern, uint32_t fixed_pattern, bool counts, uint32_t count,
                  const AscendC::GatherMaskParams& params) {
  const ow_compression instruction = {
      "GatherMask",
      &dst.span(),
      {&src.span(), params.src0BlockStride, params.src0RepeatStride},
      {pattern, 1, params.src1RepeatStride},
      fixed_pattern,
      counts ? count : uint32_t{256 / sizeof(T)},
      params.repeatTimes,
      sizeof(T)};
  return ow_compress(&instruction);
}

template <uint32_t kSize>
void spread_over_blocks(const char* name, const ow_span* dst, const ow_span* src, uint8_t repeats,
                        uint16_t block_stride, uint16_t repeat_stride) {
  const ow_rearrangement instruction = {name,
                                        dst,
                                        src,
                                        kSize,
                                        {repeats, 8, 32 / kSize},
                                        {repeat_stride * 32U, block_stride * 32U, kSize},
                                        {8 * kSize, kSize, 0},
                                        0,
                                        0};
  ow_rearrange(&instruction);
}

}  // namespace opwright::ascendc

namespace AscendC {

template <typename T, bool kSetsMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Mask mask,
          uint8_t repeats, const CopyRepeatParams& strides) {
  OW_REQUIRE(Copy, T, kWords);
  lowering::issue<ow_copy_lanes>("Copy", dst, src, {},
                                 {mask.lanes(repeats, kSetsMask),
                                  {strides.dstStride, strides.srcStride},
                                  {strides.dstRepeatSize, strides.srcRepeatSize}});
}

// Offsets count bytes.
template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  OW_REQUIRE(Gather, T, kWords);
  lowering::gather(dst, src, offsets, base, lowering::counted<T>(count));
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, lowering::Mask mask,
            uint8_t repeats, uint16_t dst_repeat) {
  OW_REQUIRE(Gather, T, kWords);
  lowering::gather(dst, src, offsets, base, {mask.lanes(repeats, true), {1}, {dst_repeat}});
}

// Each repeat takes 8 blocks, from 8 byte offsets.
template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offsets, uint8_t repeats,
             const GatherRepeatParams& strides) {
  OW_REQUIRE(Gatherb, T, kWords);
  lowering::issue<ow_gather_blocks>(
      "Gatherb", dst, src, {&offsets.span(), 0},
      {{{}, repeats, OW_LANES_REGISTER}, {strides.dstBlkStride}, {strides.dstRepStride}});
}

// The reverse of Gather.
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  OW_REQUIRE(Scatter, T, kWords);
  lowering::issue<ow_scatter>("Scatter", dst, src, {&offsets.span(), base},
                              lowering::counted<T>(count));
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offsets, uint32_t base, lowering::Mask mask,
             uint8_t repeats, uint8_t src_repeat) {
  OW_REQUIRE(Scatter, T, kWords);
  lowering::issue<ow_scatter>("Scatter", dst, src, {&offsets.span(), base},
                              {mask.lanes(repeats, true), {0, 1}, {0, src_repeat}});
}

// With `counts`, each repeat covers `count` elements, and else 256 bytes.
template <typename T, typename Bits>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                const LocalTensor<Bits>& pattern, bool counts, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept) {
  OW_REQUIRE(GatherMask, T, kWords);
  kept = lowering::compress(dst, src, &pattern.span(), 0, counts, count, params);
}

// Patterns 1 and 2 keep one of every two elements, 3 to 6 one of every four, and 7 all.
template <typename T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept) {
  OW_REQUIRE(GatherMask, T, kWords);
  constexpr uint32_t kPatterns[] = {0x55555555, 0xAAAAAAAA, 0x11111111, 0x22222222,
                                    0x44444444, 0x88888888, 0xFFFFFFFF};
  if (pattern < 1 || pattern > 7)
    lowering::fail("GatherMask: the pattern is %u, but must be from 1 to 7", pattern);
  kept = lowering::compress(dst, src, nullptr, kPatterns[pattern - 1], counts, count, params);
}

// Each repeat fills 8 blocks with one element each.
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats,
          const BrcbRepeatParams& strides) {
  OW_REQUIRE(Brcb, T, kWords);
  lowering::spread_over_blocks<sizeof(T)>("Brcb", &dst.span(), &src.span(), repeats,
                                          strides.dstBlkStride, strides.dstRepStride);
}

template <typename T, int32_t kRank, int32_t kAxis, bool kReusesSource = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, const LocalTensor<uint8_t>& /*scratch*/ = {}) {
  static_assert(kRank >= 1 && kRank <= 2 && kAxis >= 0 && kAxis < kRank,
                "Broadcast: on this chip it takes one or two dimensions, and an axis among them.");
  for (int32_t axis = 0; axis < kRank; ++axis) {
    if (src_shape[axis] == dst_shape[axis] || src_shape[axis] == 1) continue;
    lowering::fail("Broadcast: dimension %d cannot go from %u to %u", axis, src_shape[axis],
                   dst_shape[axis]);
  }
  constexpr uint32_t kSize = sizeof(T);
  const uint32_t rows = kRank == 2 ? dst_shape[0] : 1;
  const uint32_t columns = dst_shape[kRank - 1];
  const uint32_t src_columns = src_shape[kRank - 1];
  const ow_rearrangement instruction = {
      "Broadcast",
      &dst.span(),
      &src.span(),
      kSize,
      {1, rows, columns},
      {0, columns * kSize, kSize},
      {0, src_shape[0] == 1 ? 0 : src_columns * kSize, src_columns == 1 ? 0 : kSize},
      0,
      0};
  ow_rearrange(&instruction);
}

template <typename T, int32_t kRank, int32_t kAxis, bool kReusesSource = false>
void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, const LocalTensor<uint8_t>& /*scratch*/ = {}) {
  AscendC::Broadcast<T, kRank, kAxis>(dst, src, dst_shape, src_shape);
}

}  // namespace AscendC
