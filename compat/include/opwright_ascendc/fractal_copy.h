// Copies that make fractals, take them apart, and bring them to the cube unit.
#pragma once

#include "opwright_ascendc/copy.h"
#include "opwright_ascendc/layouts.h"

namespace AscendC {

// The source's strides and dstNzMatrixStride count elements, the other two 32-byte blocks.
struct Nd2NzParams {
  Nd2NzParams() = default;
  Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix_stride,
              uint16_t src_row_stride, uint16_t dst_strip_stride, uint16_t dst_row_stride,
              uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(src_row_stride),
        dstNzC0Stride(dst_strip_stride),
        dstNzNStride(dst_row_stride),
        dstNzMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

// srcNdMatrixStride counts 256 elements, srcNStride 16, and the destination's strides one.
struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix_stride,
                  uint16_t src_strip_stride, uint16_t dst_row_stride, uint16_t dst_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(src_strip_stride),
        dstDStride(dst_row_stride),
        dstNdMatrixStride(dst_matrix_stride) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

// Counts fractals. An addrMode of 1 walks the source backwards.
struct LoadData2DParams {
  LoadData2DParams() = default;
  LoadData2DParams(uint16_t first, uint8_t repeats, uint16_t src_stride, uint8_t stream_id,
                   uint16_t dst_gap, bool transposes, uint8_t direction)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(src_stride),
        sid(stream_id),
        dstGap(dst_gap),
        ifTranspose(transposes),
        addrMode(direction) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// The source counts squares, and the destination fractals.
struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  LoadData2dTransposeParams(uint16_t first, uint8_t repeats, uint16_t src_stride, uint16_t dst_gap,
                            uint16_t gap_in_square, uint8_t direction = 0)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(src_stride),
        dstGap(dst_gap),
        dstFracGap(gap_in_square),
        addrMode(direction) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

// Counts 32-byte blocks in L1, and fractals in L0A and L0B.
template <typename T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
  InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 1;
  uint16_t dstGap = 0;
  T initValue = 0;
};

}  // namespace AscendC

namespace opwright::ascendc {

template <typename T>
void copy_to_fractals(const char* name, const ow_span& dst, const ow_span& src,
                      const AscendC::Nd2NzParams& params) {
  const auto bytes = [](uint64_t count) { return static_cast<uint64_t>(bytes_of<T>(count)); };
  const ow_fractal_copy copy = {name,
                                &dst,
                                &src,
                                bytes(params.srcNdMatrixStride),
                                bytes(params.srcDValue),
                                bytes(params.dstNzMatrixStride),
                                params.dstNzNStride * uint64_t{32},
                                params.dstNzC0Stride * uint64_t{32},
                                params.ndNum,
                                params.nValue,
                                static_cast<uint32_t>(bytes(params.dValue))};
  ow_copy_to_fractals(&copy);
}

template <typename T>
void load_fractals(const char* name, const ow_span& dst, const ow_span& src,
                   const AscendC::LoadData2DParams& params) {
  if (params.ifTranspose && kBitsOf<T> != 16)
    fail("%s: ifTranspose takes 16-bit types only. Use LoadDataWithTranspose", name);
  const ow_fractal_load load = {name,
                                &dst,
                                &src,
                                params.startIndex,
                                params.addrMode == 0 ? params.srcStride : -params.srcStride,
                                params.dstGap + 1U,
                                0,
                                params.repeatTimes,
                                params.ifTranspose ? 16U : 0U};
  ow_load_fractals(&load);
}

template <typename T>
void load_squares(const char* name, const ow_span& dst, const ow_span& src,
                  const AscendC::LoadData2dTransposeParams& params) {
  constexpr int32_t kFractals = kBitsOf<T> == 32 ? 2 : 16 / kBitsOf<T>;
  const int32_t step = params.srcStride * kFractals;
  const ow_fractal_load load = {name,
                                &dst,
                                &src,
                                params.startIndex * kFractals,
                                params.addrMode == 0 ? step : -step,
                                params.dstGap + 1U,
                                params.dstFracGap + 1U,
                                params.repeatTimes,
                                kBitsOf<T>};
  ow_load_fractals(&load);
}

inline void fill_fractals(const char* name, const ow_span& dst, uint32_t repeats, uint32_t blocks,
                          uint32_t gap, uint64_t filler) {
  const uint32_t unit = dst.memory == OW_L0A || dst.memory == OW_L0B ? 512 : 32;
  const ow_transfer fill = {name, &dst,   nullptr, uint64_t{blocks + gap} * unit,
                            0,    filler, repeats, blocks * unit,
                            0,    0,      1,       0};
  ow_fill_fractals(&fill);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_FRACTAL_COPIES(From)                                                                  \
  template <typename T>                                                                          \
  void DataCopy(const LocalTensor<T>& dst, const From<T>& src, const Nd2NzParams& params) {      \
    lowering::copy_to_fractals<T>("DataCopy", dst.span(), src.span(), params);                   \
  }                                                                                              \
  template <typename T>                                                                          \
  void LoadData(const LocalTensor<T>& dst, const From<T>& src, const LoadData2DParams& params) { \
    lowering::load_fractals<T>("LoadData", dst.span(), src.span(), params);                      \
  }
OW_FRACTAL_COPIES(GlobalTensor)
OW_FRACTAL_COPIES(LocalTensor)
#undef OW_FRACTAL_COPIES

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
              const Nz2NdParamsFull& params) {
  constexpr ow_type kType = lowering::kTypeOf<T>;
  for (uint64_t i = 0; i < params.ndNum; ++i) {
    const ow_span to = dst[i * params.dstNdMatrixStride].span();
    const ow_span from = src[static_cast<uint32_t>(i * params.srcNdMatrixStride * 256)].span();
    const ow_matrix matrix = lowering::nz_matrix(from, kType, 16, params.srcNStride * uint64_t{16});
    const ow_output output = {
        "DataCopy", lowering::nd_matrix(to, kType, params.dstDStride), nullptr, 0, 0, 0, 0, 0};
    ow_move_matrix(&output, &matrix, params.nValue, params.dValue);
  }
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
  static_assert(sizeof(T) <= 4, "LoadDataWithTranspose: it takes types of up to 32 bits only.");
  lowering::load_squares<T>("LoadDataWithTranspose", dst.span(), src.span(), params);
}

template <typename T, typename Value = T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<Value>& params) {
  lowering::fill_fractals("InitConstValue", dst.span(), params.repeatTimes, params.blockNum,
                          params.dstGap,
                          lowering::filler_of<Value>(lowering::bits_of(params.initValue)));
}

template <typename T, typename Value = T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<Value>& params) {
  AscendC::InitConstValue(dst, params);
}

}  // namespace AscendC
