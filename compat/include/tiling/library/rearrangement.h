// Tiling and temporary sizes of the calls that move and sort elements. Needs only C++11.
#pragma once

#include "tiling/library/common.h"

namespace AscendC {

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                      const ge::Shape& /*src*/, const ge::Shape& dst,
                                      uint32_t element_bytes, bool /*reuses_source*/,
                                      uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(dst, element_bytes, most, least);
}

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                                uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

// `used` is the part of `shape` that holds data.
inline void PadTilingFunc(const ge::Shape& shape, const ge::Shape& used, uint32_t /*scratch_bytes*/,
                          uint32_t /*element_bytes*/,
                          opwright::host::TilingSlot<tiling::PadTiling> tiling) {
  tiling::PadTiling result;
  result.srcHeight = opwright::host::rows_of(shape);
  result.srcWidth = opwright::host::columns_of(shape);
  result.srcOriWidth = opwright::host::columns_of(used);
  tiling.store(result);
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                                  uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

inline void UnPadTilingFunc(const ge::Shape& shape, uint32_t /*scratch_bytes*/,
                            uint32_t /*element_bytes*/,
                            opwright::host::TilingSlot<tiling::UnPadTiling> tiling) {
  tiling::UnPadTiling result;
  result.srcHeight = opwright::host::rows_of(shape);
  result.srcWidth = opwright::host::columns_of(shape);
  tiling.store(result);
}

// Room for a record of each element, since kernels also keep their own in this buffer.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                               uint32_t count, uint32_t /*element_bytes*/) {
  return 8 * static_cast<uint32_t>(opwright::host::aligned_up(count > 0 ? count : 1, 32));
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                 uint32_t /*count*/, uint32_t /*element_bytes*/) {
  return opwright::host::kLeastScratchBytes;
}

// Both are false for a shape without elements.
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                 int32_t columns, int32_t rows, bool /*reuses_source*/,
                                 bool /*has_indices*/, TopKMode /*mode*/, bool /*is_largest*/,
                                 uint32_t element_bytes, uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(ge::Shape({rows, columns}), element_bytes, most, least);
  return columns > 0 && rows > 0;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t columns,
                           int32_t rows, int32_t k, uint32_t element_bytes, bool /*has_indices*/,
                           TopKMode /*mode*/, bool /*is_largest*/,
                           opwright::host::TilingSlot<tiling::TopkTiling> tiling) {
  if (rows <= 0 || k <= 0 || k > columns || element_bytes == 0) return false;
  tiling::TopkTiling result;
  result.tmpLocalSize = static_cast<int32_t>(opwright::host::kLeastScratchBytes / element_bytes);
  result.allDataSize = rows * columns;
  result.innerDataSize = columns * static_cast<int32_t>(8 / element_bytes);
  result.sortRepeat = static_cast<uint32_t>(columns / 32);
  result.kAlignFourBytes = (k + 7) / 8 * 8;
  result.kAlignTwoBytes = (k + 15) / 16 * 16;
  tiling.store(result);
  return true;
}

}  // namespace AscendC
