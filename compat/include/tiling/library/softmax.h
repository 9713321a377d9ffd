// Tiling and temporary sizes of the softmax family. Needs only C++11.
#pragma once

#include "tiling/library/common.h"

namespace opwright {
namespace host {

template <typename Tiling>
void tile_softmax(const ge::Shape& shape, uint32_t statistic_bytes, TilingSlot<Tiling> tiling) {
  tiling.store(softmax_tiling<Tiling>(rows_of(shape), columns_of(shape), statistic_bytes));
}

}  // namespace host
}  // namespace opwright

// The further parameters are the call's flags, which change no size here.
#define OW_SIZE_ENDS(Name, ...)                                                         \
  inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, uint32_t element_bytes, \
                                        __VA_ARGS__) {                                  \
    return opwright::host::most_scratch_bytes(shape, element_bytes);                    \
  }                                                                                     \
  inline uint32_t Get##Name##MinTmpSize(const ge::Shape&, uint32_t, __VA_ARGS__) {      \
    return opwright::host::kLeastScratchBytes;                                          \
  }

#define OW_TILING(Name, Tiling, ...)                                                       \
  inline void Name##TilingFunc(const ge::Shape& shape, uint32_t element_bytes,             \
                               uint32_t /*scratch_bytes*/,                                 \
                               opwright::host::TilingSlot<Tiling> tiling, ##__VA_ARGS__) { \
    opwright::host::tile_softmax(shape, element_bytes, tiling);                            \
  }

namespace AscendC {

OW_SIZE_ENDS(SoftMax, bool /*reuses_source*/)
OW_SIZE_ENDS(LogSoftMax, bool /*reuses_source*/)
OW_SIZE_ENDS(SoftMaxFlash, bool /*updates*/, bool /*reuses_source*/)
OW_SIZE_ENDS(SoftMaxGrad, bool /*gives_dot*/, bool /*reuses_source*/)
OW_SIZE_ENDS(SoftMaxFlashV2, uint32_t /*statistic_bytes*/, bool /*updates*/,
             bool /*is_basic_block*/ = false, bool /*is_without_broadcast*/ = false)

OW_TILING(SoftMax, tiling::SoftMaxTiling)
OW_TILING(LogSoftMax, tiling::LogSoftMaxTiling)
OW_TILING(SoftMaxFlash, tiling::SoftMaxTiling, bool /*updates*/ = false)
OW_TILING(SoftMaxGrad, tiling::SoftMaxTiling, bool /*gives_dot*/ = false)

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t /*element_bytes*/,
                                     uint32_t statistic_bytes, uint32_t /*scratch_bytes*/,
                                     opwright::host::TilingSlot<tiling::SoftMaxTiling> tiling,
                                     bool /*updates*/, bool /*is_basic_block*/ = false,
                                     bool /*is_without_broadcast*/ = false) {
  opwright::host::tile_softmax(shape, statistic_bytes, tiling);
}

// Whether a kernel may set isBasicBlock. It changes nothing here.
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling,
                                  uint32_t /*element_bytes*/ = 2) {
  return tiling.srcM % 8 == 0 && tiling.srcK % 64 == 0 && tiling.srcK < 2048;
}

inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling,
                                  uint32_t element_bytes = 2) {
  return IsBasicBlockInSoftMax(tiling.opwright_plain(), element_bytes);
}

}  // namespace AscendC

#undef OW_SIZE_ENDS
#undef OW_TILING
