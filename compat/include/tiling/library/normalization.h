// Tiling and temporary sizes of the normalisations. Needs only C++11.
#pragma once

#include "tiling/library/common.h"

namespace opwright {
namespace host {

// From [B, S, H]. Further leading dimensions count towards B.
template <typename Tiling>
Tiling batch_of_rows(const ge::Shape& shape, size_t rank, uint32_t used_columns) {
  Tiling tiling;
  if (rank == 0) return tiling;
  tiling.bLength = extent_of(shape, 0, rank > 2 ? rank - 2 : 0);
  tiling.sLength = rank > 1 ? extent_of(shape, rank - 2, rank - 1) : 1;
  tiling.hLength = extent_of(shape, rank - 1, rank);
  tiling.originalHLength = used_columns;
  return tiling;
}

}  // namespace host
}  // namespace opwright

namespace AscendC {

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                                    uint32_t& least, bool /*is_basic_block*/ = false) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
  return true;
}

// False unless `used` fits into `shape`.
inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& used,
                                 uint32_t /*scratch_bytes*/, uint32_t /*element_bytes*/,
                                 opwright::host::TilingSlot<tiling::RmsNormTiling> tiling,
                                 bool /*is_basic_block*/ = false) {
  const uint32_t columns = opwright::host::columns_of(used);
  if (columns == 0 || columns > opwright::host::columns_of(shape)) return false;
  tiling.store(
      opwright::host::batch_of_rows<tiling::RmsNormTiling>(shape, shape.GetDimNum(), columns));
  return true;
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes,
                                      bool /*reuses_source*/, uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

// The shape is [B, S, H], or [B, S, H with its padding, H without].
inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch_bytes*/,
                                     uint32_t /*element_bytes*/, bool /*reuses_source*/,
                                     opwright::host::TilingSlot<tiling::LayerNormTiling> tiling) {
  auto result = opwright::host::batch_of_rows<tiling::LayerNormTiling>(
      shape, shape.GetDimNum() == 4 ? 3 : shape.GetDimNum(), opwright::host::columns_of(shape));
  result.meanVarSize = result.bLength * result.sLength;
  result.inputXSize = result.meanVarSize * result.hLength;
  tiling.store(result);
}

// Its older spelling.
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratch_bytes,
                                      uint32_t element_bytes, bool reuses_source,
                                      opwright::host::TilingSlot<tiling::LayerNormTiling> tiling) {
  GetLayerNormNDTilingInfo(shape, scratch_bytes, element_bytes, reuses_source, tiling);
}

// For the form that gives the inverse deviation, and for Normalize.
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes,
                                      bool /*reuses_source*/, bool /*gives_inverse_deviation*/,
                                      bool /*is_only_output*/, uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

inline void GetLayerNormNDTilingInfo(
    const ge::Shape& shape, uint32_t /*scratch_bytes*/, uint32_t /*element_bytes*/,
    bool /*reuses_source*/, bool /*gives_inverse_deviation*/,
    opwright::host::TilingSlot<tiling::LayerNormSeparateTiling> tiling) {
  tiling::LayerNormSeparateTiling result;
  result.aLength = opwright::host::rows_of(shape);
  result.rLength = opwright::host::columns_of(shape);
  tiling.store(result);
}

inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*weight_bytes*/,
                                      uint32_t element_bytes, bool /*reuses_source*/,
                                      bool /*gives_inverse_deviation*/, bool /*is_only_output*/,
                                      uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t element_bytes,
                                      bool /*reuses_source*/, uint32_t /*groups*/, uint32_t& most,
                                      uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

// The shape is [N, C, H, W]. In UB each channel starts on a block.
inline void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch_bytes*/,
                                     uint32_t element_bytes, bool /*reuses_source*/,
                                     uint32_t groups,
                                     opwright::host::TilingSlot<tiling::GroupNormTiling> tiling) {
  tiling::GroupNormTiling result;
  result.n = opwright::host::extent_of(shape, 0, 1);
  result.c = opwright::host::extent_of(shape, 1, 2);
  result.hw = opwright::host::extent_of(shape, 2, shape.GetDimNum());
  result.g = groups;
  result.d = groups != 0 ? result.c / groups : 0;
  result.hwAlignSize =
      static_cast<uint32_t>(opwright::host::aligned_up(result.hw, element_bytes == 2 ? 16 : 8));
  tiling.store(result);
}

}  // namespace AscendC
