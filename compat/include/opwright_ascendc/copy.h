// Copies between memories, and the atomic modes of those into global memory.
#pragma once

#include "opwright_ascendc/tensor.h"

namespace AscendC {

// DataCopy counts 32-byte blocks. DataCopyPad counts bytes, except for the gaps in UB.
struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap,
                    uint32_t reserved)
      : blockCount(count),
        blockLen(length),
        srcStride(src_gap),
        dstStride(dst_gap),
        rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

// Its settings concern copies out of L0C, which are not supported yet.
struct DataCopyEnhancedParams {};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = 0;
};

// Its padding value holds an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace opwright::ascendc {

inline void copy_blocks(const ow_span& dst, const ow_span& src,
                        const AscendC::DataCopyParams& params) {
  const uint32_t bytes = params.blockLen * 32U;
  const ow_transfer copy = {"DataCopy",
                            &dst,
                            &src,
                            bytes + params.dstStride * 32U,
                            bytes + params.srcStride * 32U,
                            0,
                            params.blockCount,
                            bytes,
                            0,
                            0,
                            0};
  ow_copy(&copy);
}

// The chip drops what does not fill a block.
inline void copy_bytes(const ow_span& dst, const ow_span& src, int64_t bytes) {
  const auto whole = static_cast<uint32_t>(bytes < UINT32_MAX ? bytes : UINT32_MAX) / 32 * 32;
  const ow_transfer copy = {"DataCopy", &dst, &src, whole, whole, 0, 1, whole, 0, 0, 0};
  ow_copy(&copy);
}

template <typename T, typename Params, typename Padding>
void copy_in_padded(const ow_span& dst, const ow_span& src, const Params& params,
                    const Padding& padding) {
  const uint64_t length = params.blockLen;
  const auto left = static_cast<uint32_t>(padding.leftPadding * sizeof(T));
  const uint64_t written = (left + length + padding.rightPadding * sizeof(T) + 31) / 32 * 32;
  const ow_transfer copy = {"DataCopyPad",
                            &dst,
                            &src,
                            written + params.dstStride * uint64_t{32},
                            length + params.srcStride,
                            padding.isPad ? filler_of<T>(bits_of(padding.paddingValue)) : 0,
                            params.blockCount,
                            params.blockLen,
                            left,
                            static_cast<uint32_t>(written - left - length),
                            padding.isPad};
  ow_copy(&copy);
}

template <typename Params>
void copy_out_padded(const ow_span& dst, const ow_span& src, const Params& params) {
  const uint64_t length = params.blockLen;
  const ow_transfer copy = {"DataCopyPad",
                            &dst,
                            &src,
                            length + params.dstStride,
                            ((length + 31) / 32 + params.srcStride) * 32,
                            0,
                            params.blockCount,
                            params.blockLen,
                            0,
                            0,
                            0};
  ow_copy(&copy);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_DATA_COPY(To, From)                                                      \
  template <typename T>                                                             \
  void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count) {             \
    lowering::copy_bytes(dst.span(), src.span(), lowering::bytes_of<T>(count));     \
  }                                                                                 \
  template <typename T>                                                             \
  void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params, \
                DataCopyEnhancedParams = {}) {                                      \
    lowering::copy_blocks(dst.span(), src.span(), params);                          \
  }
OW_DATA_COPY(LocalTensor, GlobalTensor)
OW_DATA_COPY(GlobalTensor, LocalTensor)
OW_DATA_COPY(LocalTensor, LocalTensor)
#undef OW_DATA_COPY

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& params, const DataCopyPadParams& padding) {
  lowering::copy_in_padded<T>(dst.span(), src.span(), params, padding);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& params,
                 const DataCopyPadExtParams<lowering::Scalar<T>>& padding) {
  lowering::copy_in_padded<T>(dst.span(), src.span(), params, padding);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& params) {
  lowering::copy_out_padded(dst.span(), src.span(), params);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& params) {
  lowering::copy_out_padded(dst.span(), src.span(), params);
}

template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, lowering::Scalar<T> value) {
  ow_fill_global(&dst.span(), count * sizeof(T), lowering::filler_of<T>(lowering::bits_of(value)));
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, lowering::Scalar<T> value) {
  AscendC::Fill(dst, count, value);
}

template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, lowering::Scalar<T> value = 0) {
  AscendC::Fill(dst, count, value);
}

#define OW_ATOMIC(Name, ...)                                                              \
  template <typename T>                                                                   \
  void Name() {                                                                           \
    OW_REQUIRE_NAMED(Name, T, lowering::kNumbers | lowering::kBFloat16 | lowering::kInt8, \
                     "half, bfloat16_t, float, int8_t, int16_t or int32_t");              \
    __VA_ARGS__;                                                                          \
  }
OW_ATOMIC(SetAtomicAdd, ow_set_atomic(OW_SUM, lowering::kTypeOf<T>))
OW_ATOMIC(SetAtomicMax, ow_set_atomic(OW_MAXIMUM, lowering::kTypeOf<T>))
OW_ATOMIC(SetAtomicMin, ow_set_atomic(OW_MINIMUM, lowering::kTypeOf<T>))
OW_ATOMIC(SetAtomicType, ow_set_atomic_type(lowering::kTypeOf<T>))
#undef OW_ATOMIC

inline void SetAtomicNone() { ow_clear_atomic(); }

}  // namespace AscendC
