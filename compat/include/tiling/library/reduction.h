// Temporary sizes of the calls that go along an axis. Needs only C++11.
#pragma once

#include "tiling/library/common.h"

namespace AscendC {

#define OW_BY_PATTERN(Name)                                                                       \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType /*type*/,             \
                                       ReducePattern /*pattern*/, bool /*is_padded*/,             \
                                       bool /*reuses_source*/, uint32_t& most, uint32_t& least) { \
    opwright::host::scratch_range(shape, sizeof(float), most, least);                             \
  }
OW_BY_PATTERN(ReduceSum)
OW_BY_PATTERN(ReduceMean)
OW_BY_PATTERN(ReduceProd)
OW_BY_PATTERN(ReduceMax)
OW_BY_PATTERN(ReduceMin)
OW_BY_PATTERN(ReduceAny)
OW_BY_PATTERN(ReduceAll)
#undef OW_BY_PATTERN

inline void GetSumMaxMinTmpSize(uint32_t columns, uint32_t element_bytes, bool /*reuses_source*/,
                                uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(ge::Shape({1, columns}), element_bytes, most, least);
}

inline void GetMeanMaxMinTmpSize(uint32_t columns, uint32_t /*element_bytes*/,
                                 uint32_t accumulator_bytes, bool reuses_source, uint32_t& most,
                                 uint32_t& least) {
  GetSumMaxMinTmpSize(columns, accumulator_bytes, reuses_source, most, least);
}

inline void GetMeanTmpBufferFactorSize(uint32_t /*element_bytes*/, uint32_t& live_tiles,
                                       uint32_t& extra_bytes) {
  live_tiles = 1;
  extra_bytes = 0;
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes,
                                   bool /*is_last_axis*/, bool /*reuses_source*/, uint32_t& most,
                                   uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

}  // namespace AscendC
