// Copies between memories, and the atomic modes of those into global memory.
#pragma once

#include "opwright_ascendc/layouts.h"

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

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };

// For copies between L0C and UB, which only chips with one kind of core have.
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  bool isRelu = false;
};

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

inline void copy_blocks(const char* name, const ow_span& dst, const ow_span& src,
                        const AscendC::DataCopyParams& params) {
  const uint32_t bytes = params.blockLen * 32U;
  const ow_transfer copy = {name,
                            &dst,
                            &src,
                            bytes + params.dstStride * 32U,
                            bytes + params.srcStride * 32U,
                            0,
                            params.blockCount,
                            bytes,
                            0,
                            0,
                            0,
                            0};
  ow_copy(&copy);
}

// The cube unit's memories have units of their own.
template <typename To, typename From>
void copy_on_chip(const ow_span& dst, const ow_span& src, const AscendC::DataCopyParams& params,
                  const AscendC::DataCopyEnhancedParams& enhanced) {
  const bool has_sums = dst.memory == OW_L0C || src.memory == OW_L0C;
  const bool fills_table = dst.memory == OW_BIAS_TABLE || dst.memory == OW_FIXPIPE_BUFFER;
  if (!has_sums && !fills_table) {
    if (!std::is_same_v<To, From>) fail("DataCopy: only a copy of sums or of a bias converts");
    return copy_blocks("DataCopy", dst, src, params);
  }
  if (has_sums && (ow_has_cube_unit() == 0 || ow_has_vector_unit() == 0))
    fail("DataCopy: in a mixed kernel, no core has both L0C and UB. Use Fixpipe");
  uint32_t unit = (dst.memory == OW_BIAS_TABLE ? 64 : 128) / sizeof(From);
  if (has_sums) unit = enhanced.blockMode == AscendC::BlockMode::BLOCK_MODE_VECTOR ? 16 : 256;
  const uint32_t length = params.blockLen * unit;
  const auto bursts = [&](const ow_span& span, ow_type type, uint64_t gap, uint32_t bytes) {
    const uint32_t table_bytes = span.memory == OW_BIAS_TABLE ? 64 : 128;
    const uint32_t gap_bytes = fills_table && &span == &dst ? table_bytes : 32;
    return nd_matrix(span, type, length + gap * (span.memory == OW_L0C ? 256 : gap_bytes / bytes));
  };
  const ow_matrix from = bursts(src, kTypeOf<From>, params.srcStride, sizeof(From));
  const ow_output output = {"DataCopy",
                            bursts(dst, kTypeOf<To>, params.dstStride, sizeof(To)),
                            nullptr,
                            0,
                            0,
                            0,
                            enhanced.isRelu,
                            OW_MERGE_REPLACE};
  ow_move_matrix(&output, &from, params.blockCount, length);
}

// The chip drops what does not fill a block.
inline void copy_bytes(const ow_span& dst, const ow_span& src, int64_t bytes) {
  const auto asked = static_cast<uint32_t>(bytes < UINT32_MAX ? bytes : UINT32_MAX);
  const uint32_t whole = asked / 32 * 32;
  const ow_transfer copy = {"DataCopy", &dst, &src, whole, whole, 0, 1, whole, 0, 0, 0, asked % 32};
  ow_copy(&copy);
}

template <typename T, typename Params, typename Padding>
void copy_in_padded(const ow_span& dst, const ow_span& src, const Params& params,
                    const Padding& padding) {
  const uint64_t length = params.blockLen;
  const auto left = static_cast<uint32_t>(padding.leftPadding * sizeof(T));
  const uint64_t written = (left + length + padding.rightPadding * sizeof(T) + 31) / 32 * 32;
  const bool takes_register = !padding.isPad && written != length;
  const uint64_t filler = takes_register ? ow_pad_value() : bits_of(padding.paddingValue);
  const ow_transfer copy = {"DataCopyPad",
                            &dst,
                            &src,
                            written + params.dstStride * uint64_t{32},
                            length + params.srcStride,
                            filler_of<T>(filler),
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
    lowering::copy_blocks("DataCopy", dst.span(), src.span(), params);              \
  }
OW_DATA_COPY(LocalTensor, GlobalTensor)
OW_DATA_COPY(GlobalTensor, LocalTensor)
#undef OW_DATA_COPY

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  lowering::copy_bytes(dst.span(), src.span(), lowering::bytes_of<T>(count));
}

template <typename To, typename From>
void DataCopy(const LocalTensor<To>& dst, const LocalTensor<From>& src,
              const DataCopyParams& params, const DataCopyEnhancedParams& enhanced = {}) {
  static_assert(std::is_same_v<To, From> || (lowering::is_in<To>(lowering::kReals) &&
                                             lowering::is_in<From>(lowering::kReals)),
                "DataCopy: both tensors must have the same type. Cast the data first.");
  lowering::copy_on_chip<To, From>(dst.span(), src.span(), params, enhanced);
}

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
