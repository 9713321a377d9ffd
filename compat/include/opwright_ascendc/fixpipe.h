// Moves sums out of L0C, and rectifies, scales and narrows them on the way.
#pragma once

#include "opwright_ascendc/layouts.h"

enum QuantMode_t : uint8_t {
  NoQuant = 0,
  F322F16 = 1,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  F322BF16 = 16,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24
};

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

// srcStride counts rows of 16 sums, and srcNdStride fractals. dstStride counts elements, or 32-byte
// blocks for NZ.
struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t src_stride, uint32_t dst_stride,
                    bool rectifies, QuantMode_t mode = NoQuant, uint64_t scale = 0,
                    uint16_t matrices = 1, uint16_t src_matrix_stride = 0,
                    uint16_t dst_matrix_stride = 0, uint8_t unit_flag = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(src_stride),
        dstStride(dst_stride),
        quantPre(mode),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(src_matrix_stride),
        dstNdStride(dst_matrix_stride),
        reluEn(rectifies),
        unitFlag(unit_flag) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;  // strips of 8 floats
};

// The same, with the scales and the number of matrices in registers.
struct DataCopyCO12DstParams {
  DataCopyCO12DstParams() = default;
  DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t dst_stride, uint16_t src_stride,
                        QuantMode_t mode, uint8_t activation, bool splits, bool is_row_major)
      : nSize(columns),
        mSize(rows),
        dstStride(dst_stride),
        srcStride(src_stride),
        quantPre(mode),
        reluPre(activation),
        channelSplit(splits),
        nz2ndEn(is_row_major) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint16_t dst_stride) {
  ow_cube()->matrices = matrices | uint64_t{src_stride} << 16 | uint64_t{dst_stride} << 32;
}

inline void SetFixpipePreQuantFlag(uint64_t scale) { ow_cube()->scale = scale; }

template <typename T, bool kSetsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool /*unit_flag*/ = false) {
  static_assert(!kSetsRelu, "SetFixPipeConfig: opwright does not support slopes for relu yet.");
  ow_cube()->scales = scales.span();
}

}  // namespace AscendC

namespace opwright::ascendc {

// The one mode that turns Sum into Result, if it has one scale. The mode before it has a scale for
// each column.
template <typename Result, typename Sum>
constexpr QuantMode_t quant_mode() {
  constexpr bool kIsReal = std::is_same_v<Sum, float>;
  static_assert((kIsReal || std::is_same_v<Sum, int32_t>)&&(
                    std::is_same_v<Result, Sum> ||
                    is_in<Result>(kHalf | kInt8 | kUint8 | (kIsReal ? +kBFloat16 : 0U))),
                "On this chip, float sums leave as float, half, bfloat16_t or bytes, and int32_t "
                "sums as int32_t, half or bytes.");
  if (std::is_same_v<Result, Sum>) return NoQuant;
  if (sizeof(Result) == 1) return kIsReal ? QF322B8_PRE : REQ8;
  if (!kIsReal) return DEQF16;
  return std::is_same_v<Result, half> ? F322F16 : F322BF16;
}

constexpr bool is_scaled(QuantMode_t mode) {
  return mode != NoQuant && mode != F322F16 && mode != F322BF16;
}

template <typename Result, typename Sum>
void drain(const char* name, const ow_span& dst, const ow_span& src, const ow_span* scales,
           const AscendC::FixpipeParamsV220& params, bool is_row_major) {
  if (ow_has_cube_unit() == 0) return;
  constexpr QuantMode_t kMode = quant_mode<Result, Sum>();
  const bool has_scales = is_scaled(kMode) && params.quantPre == kMode - 1;
  if (params.quantPre != kMode && !has_scales) {
    fail("%s: quantPre does not fit the tensors' types, which need %s", name,
         kMode == NoQuant    ? "NoQuant"
         : kMode == F322F16  ? "F322F16"
         : kMode == F322BF16 ? "F322BF16"
         : kMode == DEQF16   ? "DEQF16 or VDEQF16"
         : kMode == REQ8     ? "REQ8 or VREQ8"
                             : "QF322B8_PRE or VQF322B8_PRE");
  }
  if (has_scales && scales == nullptr) fail("%s: this quantPre needs a tensor of scales", name);
  if (src.memory != OW_L0C) fail("%s: the source must be in L0C, at position CO1", name);
  if (dst.memory == OW_UB && ow_has_vector_unit() == 0)
    fail("%s: a cube core cannot reach UB. Go through global memory", name);
  if (params.unitFlag != 0 && ow_observed != 0) ow_announce_order(OW_PIPE_M, OW_PIPE_FIX);
  const uint32_t width = params.isChannelSplit && sizeof(Result) == 4 ? 8 : kResultColumns<Result>;
  const uint64_t strip_stride = uint64_t{params.dstStride} * kFractalColumns<Result>;
  for (uint64_t i = 0; i < (is_row_major ? params.ndNum : 1); ++i) {
    const ow_span to = advanced(dst, bytes_of<Result>(i * params.dstNdStride));
    const ow_span from = advanced(src, bytes_of<Sum>(i * params.srcNdStride * 256));
    ow_matrix sums = nz_matrix(from, kTypeOf<Sum>, 16, params.srcStride * uint64_t{16});
    ow_output output = {name,
                        is_row_major ? nd_matrix(to, kTypeOf<Result>, params.dstStride)
                                     : nz_matrix(to, kTypeOf<Result>, width, strip_stride),
                        has_scales ? scales : nullptr,
                        params.deqScalar,
                        0,
                        is_scaled(kMode),
                        params.reluEn,
                        OW_MERGE_BY_REGISTER};
    // A strip is written whole, but 16 columns of bytes that are left over make one of their own.
    const uint32_t unit = width < 16 ? width : 16;
    const uint32_t columns = is_row_major ? params.nSize : (params.nSize + unit - 1) / unit * unit;
    const uint32_t in_strips = is_row_major ? columns : columns / width * width;
    ow_move_matrix(&output, &sums, params.mSize, in_strips);
    if (in_strips == columns) continue;
    const ow_span last = advanced(to, bytes_of<Result>(in_strips / width * strip_stride));
    output.dst = nd_matrix(last, kTypeOf<Result>, 16);
    output.first_scale = sums.columns.first = in_strips;
    ow_move_matrix(&output, &sums, params.mSize, 16);
  }
}

template <typename Result, typename Sum>
void drain(const char* name, const ow_span& dst, const ow_span& src,
           const AscendC::DataCopyCO12DstParams& params) {
  if (params.reluPre > 1)
    refuse("%s: opwright does not support reluPre %u yet", name, params.reluPre);
  const ow_cube_registers& registers = *ow_cube();
  const auto field = [&](int place) { return static_cast<uint16_t>(registers.matrices >> place); };
  if (params.nz2ndEn && registers.matrices == 0 && ow_has_cube_unit() != 0)
    fail("%s: a row-major result needs SetFixpipeNz2ndFlag or set_nd_para first", name);
  AscendC::FixpipeParamsV220 full(params.nSize, params.mSize, params.srcStride, params.dstStride,
                                  params.reluPre != 0, params.quantPre, registers.scale, field(0),
                                  field(16), field(32));
  full.isChannelSplit = params.channelSplit;
  full.unitFlag = params.unitFlag;
  const bool has_scales = registers.scales.memory != OW_NO_MEMORY;
  drain<Result, Sum>(name, dst, src, has_scales ? &registers.scales : nullptr, full,
                     params.nz2ndEn);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_FIXPIPE(To)                                                                      \
  template <typename Result, typename Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>    \
  void Fixpipe(const To<Result>& dst, const LocalTensor<Sum>& src,                          \
               const FixpipeParamsV220& params) {                                           \
    lowering::drain<Result, Sum>("Fixpipe", dst.span(), src.span(), nullptr, params,        \
                                 kConfig.format == CO2Layout::ROW_MAJOR);                   \
  }                                                                                         \
  template <typename Result, typename Sum, const FixpipeConfig& kConfig = CFG_ROW_MAJOR>    \
  void Fixpipe(const To<Result>& dst, const LocalTensor<Sum>& src,                          \
               const LocalTensor<uint64_t>& scales, const FixpipeParamsV220& params) {      \
    lowering::drain<Result, Sum>("Fixpipe", dst.span(), src.span(), &scales.span(), params, \
                                 kConfig.format == CO2Layout::ROW_MAJOR);                   \
  }                                                                                         \
  template <typename Result, typename Sum>                                                  \
  void DataCopy(const To<Result>& dst, const LocalTensor<Sum>& src,                         \
                const DataCopyCO12DstParams& params) {                                      \
    lowering::drain<Result, Sum>("DataCopy", dst.span(), src.span(), params);               \
  }
OW_FIXPIPE(GlobalTensor)
OW_FIXPIPE(LocalTensor)
#undef OW_FIXPIPE

}  // namespace AscendC
