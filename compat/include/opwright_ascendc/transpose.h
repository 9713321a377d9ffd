// Transposes inside UB.
#pragma once

#include "opwright_ascendc/vector.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_repeat,
                       uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;  // this and the next pick half of each block, for 8-bit types
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC

namespace opwright::ascendc {

// A block is named by a tensor, or by its address as a pointer or a number.
template <typename Block>
ow_span span_of_block(const Block& block) {
  if constexpr (std::is_class_v<Block>) {
    return block.span();
  } else {
    ow_span span;
    ow_chip_locate(&span, reinterpret_cast<const void*>(static_cast<uintptr_t>(bits_of(block))));
    return span;
  }
}

template <typename T, typename DstAt, typename SrcAt>
void transpose_blocks(DstAt dst_at, SrcAt src_at, const AscendC::TransDataTo5HDParams& params) {
  static_assert(is_in<T>(kWords | kInt8 | kUint8),
                "TransDataTo5HD: on this chip it takes 8- to 32-bit types only.");
  ow_block_transpose instruction = {"TransDataTo5HD",
                                    {},
                                    {},
                                    sizeof(T),
                                    params.repeatTimes,
                                    params.dstRepStride,
                                    params.srcRepStride,
                                    params.dstHighHalf,
                                    params.srcHighHalf};
  for (int i = 0; i < 16; ++i) {
    instruction.dst[i] = span_of_block(dst_at(i));
    instruction.src[i] = span_of_block(src_at(i));
  }
  ow_transpose_blocks(&instruction);
}

// Of `count` dense matrices.
template <typename T>
void transpose(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
               uint32_t count, uint32_t rows, uint32_t columns) {
  constexpr uint32_t kSize = sizeof(T);
  const uint32_t matrix = rows * columns * kSize;
  const ow_rearrangement instruction = {"Transpose",
                                        &dst.span(),
                                        &src.span(),
                                        kSize,
                                        {count, columns, rows},
                                        {matrix, rows * kSize, kSize},
                                        {matrix, kSize, columns * kSize},
                                        0,
                                        0};
  ow_rearrange(&instruction);
}

}  // namespace opwright::ascendc

namespace AscendC {

// Of a 16 by 16 matrix.
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  OW_REQUIRE_NAMED(Transpose, T, lowering::kShortIntegers | lowering::kHalf,
                   "half, int16_t or uint16_t");
  lowering::transpose(dst, src, 1, 16, 16);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<uint8_t>& /*scratch*/, const TransposeParamsExt& params) {
  const uint32_t places = uint32_t{params.hSize} * params.wSize;
  switch (params.transposeType) {
    case TransposeType::TRANSPOSE_NCHW2NHWC:
      return lowering::transpose(dst, src, params.nSize, params.cSize, places);
    case TransposeType::TRANSPOSE_NHWC2NCHW:
      return lowering::transpose(dst, src, params.nSize, places, params.cSize);
    case TransposeType::TRANSPOSE_ND2ND_B16:
      if (sizeof(T) == 2) return lowering::transpose(dst, src, 1, 16, 16);
      [[fallthrough]];
    default:
      lowering::fail("Transpose: transposeType %d does not take elements of %u bytes",
                     params.transposeType, sizeof(T));
  }
}

#define OW_BLOCK_LISTS(Name, Block)                                                             \
  template <typename T>                                                                         \
  void Name(Block const* dst, Block const* src, const TransDataTo5HDParams& params) {           \
    lowering::transpose_blocks<T>([&](int i) { return dst[i]; }, [&](int i) { return src[i]; }, \
                                  params);                                                      \
  }
OW_BLOCK_LISTS(TransDataTo5HD, LocalTensor<T>)
OW_BLOCK_LISTS(TransDataTo5HD, uint64_t)
OW_BLOCK_LISTS(TransDataTo5HDImpl, T*)
#undef OW_BLOCK_LISTS

// The lists of addresses are themselves in UB.
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
  lowering::transpose_blocks<T>([&](int i) { return dst.GetValue(i); },
                                [&](int i) { return src.GetValue(i); }, params);
}

}  // namespace AscendC
