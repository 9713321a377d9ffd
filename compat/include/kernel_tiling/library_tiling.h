// The tiling structures of the high-level library. Needs only C++11. Each is a multiple of 8 bytes,
// since projects save its host twin into a buffer of sizeof bytes.
#pragma once

#include "opwright_ascendc/library_structure.h"

// clang-format off
#define OPWRIGHT_SOFTMAX_FIELDS(F)                                                          \
  F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize)                                  \
  F(uint32_t, outMaxM) F(uint32_t, outMaxK) F(uint32_t, outMaxSize)                         \
  F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize)                            \
  F(uint32_t, reduceM) F(uint32_t, reduceK) F(uint32_t, reduceSize)                         \
  F(uint32_t, rangeM) F(uint32_t, tailM) F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)

#define OPWRIGHT_LAYER_NORM_FIELDS(F)                                                       \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength) \
  F(uint32_t, inputXSize) F(uint32_t, meanVarSize)

#define OPWRIGHT_LAYER_NORM_SEPARATE_FIELDS(F) F(uint32_t, aLength) F(uint32_t, rLength)

#define OPWRIGHT_RMS_NORM_FIELDS(F)                                                         \
  F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)

#define OPWRIGHT_GROUP_NORM_FIELDS(F)                                                       \
  F(uint32_t, n) F(uint32_t, c) F(uint32_t, hw) F(uint32_t, g) F(uint32_t, d)               \
  F(uint32_t, hwAlignSize)

#define OPWRIGHT_PAD_FIELDS(F)                                                              \
  F(uint32_t, srcHeight) F(uint32_t, srcWidth) F(uint32_t, srcOriWidth) F(uint32_t, reserved)

#define OPWRIGHT_UNPAD_FIELDS(F) F(uint32_t, srcHeight) F(uint32_t, srcWidth)

#define OPWRIGHT_TOPK_FIELDS(F)                                                             \
  F(int32_t, tmpLocalSize) F(int32_t, allDataSize) F(int32_t, innerDataSize)                \
  F(uint32_t, sortRepeat) F(int32_t, kAlignFourBytes) F(int32_t, kAlignTwoBytes)

// X(Name, FIELDS) for each structure.
#define OPWRIGHT_LIBRARY_TILINGS(X)                                 \
  X(SoftMaxTiling, OPWRIGHT_SOFTMAX_FIELDS)                         \
  X(LogSoftMaxTiling, OPWRIGHT_SOFTMAX_FIELDS)                      \
  X(LayerNormTiling, OPWRIGHT_LAYER_NORM_FIELDS)                    \
  X(LayerNormSeparateTiling, OPWRIGHT_LAYER_NORM_SEPARATE_FIELDS)   \
  X(RmsNormTiling, OPWRIGHT_RMS_NORM_FIELDS)                        \
  X(GroupNormTiling, OPWRIGHT_GROUP_NORM_FIELDS)                    \
  X(PadTiling, OPWRIGHT_PAD_FIELDS)                                 \
  X(UnPadTiling, OPWRIGHT_UNPAD_FIELDS)                             \
  X(TopkTiling, OPWRIGHT_TOPK_FIELDS)
// clang-format on

OPWRIGHT_LIBRARY_TILINGS(OPWRIGHT_KERNEL_TILING)

namespace AscendC {
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
// R is the axis that is reduced, and A the one that stays.
enum class ReducePattern : uint32_t { AR, RA };
}  // namespace AscendC

namespace opwright {

// Both the host and kernels make this tiling. All rows are one step here, whatever the workspace.
template <typename Tiling>
Tiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t statistic_bytes) {
  Tiling tiling;
  tiling.srcM = tiling.outMaxM = tiling.splitM = tiling.reduceM = rows;
  tiling.srcK = tiling.splitK = columns;
  tiling.srcSize = tiling.splitSize = rows * columns;
  tiling.outMaxK = tiling.reduceK = statistic_bytes != 0 ? 32 / statistic_bytes : 0;
  tiling.outMaxSize = tiling.reduceSize = rows * tiling.outMaxK;
  tiling.rangeM = 1;
  return tiling;
}

}  // namespace opwright
