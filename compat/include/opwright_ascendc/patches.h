// The 3D form of LoadData, which lays the patches of a feature map out as a matrix.
#pragma once

#include "opwright_ascendc/layouts.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool sets_map = true, bool sets_padding = true)
      : isSetFMatrix(sets_map), isSetPadding(sets_padding) {}

  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <typename T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels,
                     uint16_t columns, uint16_t rows, uint16_t first_column, uint16_t first_row,
                     uint8_t stride_across, uint8_t stride_down, uint8_t filter_width,
                     uint8_t filter_height, uint8_t dilation_across, uint8_t dilation_down,
                     bool transposes, bool has_small_k, T padding, bool is_wide = false,
                     bool is_tall = false, bool uses_right_map = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(first_column),
        mStartPt(first_row),
        strideW(stride_across),
        strideH(stride_down),
        filterW(filter_width),
        filterH(filter_height),
        dilationFilterW(dilation_across),
        dilationFilterH(dilation_down),
        enTranspose(transposes),
        enSmallK(has_small_k),
        padValue(padding),
        filterSizeW(is_wide),
        filterSizeH(is_tall),
        fMatrixCtrl(uses_right_map) {}

  uint8_t padList[4] = {};  // left, right, top, bottom
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue = 0;
  bool filterSizeW = false;  // adds 256 to filterW
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

// The same with packed fields. It takes the feature map and the padding from the registers.
struct LoadData3DParamsV2Pro {
  LoadData3DParamsV2Pro() = default;
  LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool has_small_k, bool is_wide,
                        bool is_tall, bool uses_right_map, uint64_t extents, uint64_t filter)
      : channelSize(channels),
        enTranspose(transposes),
        enSmallK(has_small_k),
        filterSizeW(is_wide),
        filterSizeH(is_tall),
        fMatrixCtrl(uses_right_map),
        extConfig(extents),
        filterConfig(filter) {}

  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;  // 16 bits each: kExtension, mExtension, kStartPt, mStartPt
  // 6 bits for each stride, then 8 for each filter size and each dilation, the width first.
  uint64_t filterConfig = 0x1010101041;
};

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode mode) {
  uint64_t packed = width | uint64_t{height} << 16;
  for (int i = 0; i < 4; ++i) packed |= uint64_t{pads[i]} << (32 + 8 * i);
  ow_cube()->feature_maps[mode == FmatrixMode::FMATRIX_LEFT ? 0 : 1] = packed;
}

template <typename T>
void SetLoadDataPaddingValue(T value) {
  ow_cube()->filler = lowering::filler_of<T>(lowering::bits_of(value));
}

}  // namespace AscendC

namespace opwright::ascendc {

constexpr uint32_t bit_field(uint64_t packed, int first, int width) {
  return static_cast<uint32_t>(packed >> first & ((uint64_t{1} << width) - 1));
}

template <typename T>
AscendC::LoadData3DParamsV2Pro packed(const AscendC::LoadData3DParamsV2<T>& params) {
  if (params.strideW > 63 || params.strideH > 63) fail("LoadData: a stride is at most 63");
  return {params.channelSize,
          params.enTranspose,
          params.enSmallK,
          params.filterSizeW,
          params.filterSizeH,
          params.fMatrixCtrl,
          params.kExtension | uint64_t{params.mExtension} << 16 | uint64_t{params.kStartPt} << 32 |
              uint64_t{params.mStartPt} << 48,
          params.strideW | uint64_t{params.strideH} << 6 | uint64_t{params.filterW} << 12 |
              uint64_t{params.filterH} << 20 | uint64_t{params.dilationFilterW} << 28 |
              uint64_t{params.dilationFilterH} << 36};
}

template <typename T>
void load_patches(const char* name, const ow_span& dst, const ow_span& src,
                  const AscendC::LoadData3DParamsV2Pro& params) {
  static_assert(sizeof(T) <= 4, "LoadData: it takes types of up to 32 bits only.");
  if (params.enSmallK) refuse("%s: opwright does not support enSmallK yet", name);
  const ow_cube_registers& registers = *ow_cube();
  const uint64_t map = registers.feature_maps[params.fMatrixCtrl ? 1 : 0];
  const auto window = [&](int down, bool is_large) -> ow_window {
    const uint64_t filter = params.filterConfig;
    return {bit_field(map, 16 * down, 16),
            bit_field(map, 32 + 16 * down, 8),
            bit_field(map, 40 + 16 * down, 8),
            bit_field(filter, 12 + 8 * down, 8) + (is_large ? 256 : 0),
            bit_field(filter, 6 * down, 6),
            bit_field(filter, 28 + 8 * down, 8)};
  };
  const ow_patch_load load = {name,
                              &dst,
                              &src,
                              window(1, params.filterSizeH),
                              window(0, params.filterSizeW),
                              registers.filler,
                              params.channelSize,
                              bit_field(params.extConfig, 48, 16),
                              bit_field(params.extConfig, 16, 16),
                              bit_field(params.extConfig, 32, 16),
                              bit_field(params.extConfig, 0, 16),
                              kBitsOf<T>,
                              params.enTranspose};
  ow_load_patches(&load);
}

}  // namespace opwright::ascendc

namespace AscendC {

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2Pro& params) {
  lowering::load_patches<T>("LoadData", dst.span(), src.span(), params);
}

template <typename T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename Value = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<Value>& params) {
  if (kConfig.isSetFMatrix) {
    AscendC::SetFmatrix(
        params.l1H, params.l1W, params.padList,
        params.fMatrixCtrl ? FmatrixMode::FMATRIX_RIGHT : FmatrixMode::FMATRIX_LEFT);
  }
  if (kConfig.isSetPadding) AscendC::SetLoadDataPaddingValue(params.padValue);
  lowering::load_patches<T>("LoadData", dst.span(), src.span(), lowering::packed(params));
}

}  // namespace AscendC
