// Conversions between reals and quantised integers.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

// Counts that are known at compile time. Zero leaves one to the call.
struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};

struct DequantParams {
  uint32_t m;         // rows
  uint32_t n;         // elements from one row of the source to the next
  uint32_t calCount;  // elements to use in each
};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace opwright::ascendc {

// A scale or an offset: one number, or a tensor with one for each channel.
struct Coefficient {
  template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, float>>>
  Coefficient(Number number) : value{{}, 1, 1, static_cast<float>(number)} {}
  template <typename T>
  Coefficient(const AscendC::LocalTensor<T>& tensor)
      : value{rows_of(tensor, 0), 1, 1, 0}, size(tensor.GetSize()) {}

  bool is_tensor() const { return value.table.span != nullptr; }

  ow_coefficient value;
  uint32_t size = 0;
};

// Adding it changes no number, not even a zero's sign.
inline constexpr float kNoOffset = -0.0F;

inline uint32_t rows_of_length(const char* name, uint32_t count, uint32_t length) {
  if (length == 0 || count % length != 0)
    fail("%s: %u elements are no whole number of rows of %u", name, count, length);
  return count / length;
}

template <typename T>
void quantize(const AscendC::LocalTensor<int8_t>& dst, const AscendC::LocalTensor<T>& src,
              const ow_span* scratch, const Coefficient& scale, const Coefficient& offset,
              uint32_t channels, uint32_t count, const AscendC::AscendQuantConfig& config) {
  OW_REQUIRE(AscendQuant, T, kReals);
  if (config.calcCount != 0) count = config.calcCount;
  if (config.scaleCount != 0) channels = config.scaleCount;
  if (count == 0) return;
  const uint32_t columns = scale.is_tensor() ? channels : count;
  const ow_rescaling instruction = {"AscendQuant",
                                    rows_of(dst, columns),
                                    rows_of(src, columns),
                                    scale.value,
                                    offset.value,
                                    scratch,
                                    rows_of_length("AscendQuant", count, columns),
                                    columns,
                                    0};
  ow_rescale(&instruction);
}

template <typename T>
void dequantize(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<int32_t>& src,
                const Coefficient& scale, const ow_span* scratch, AscendC::DequantParams shape,
                AscendC::DeQuantMode mode) {
  OW_REQUIRE(AscendDequant, T, kAllReals);
  const uint32_t used = shape.calCount;
  // One long row stands for several, each as long as the scale.
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && used != 0 &&
      used % kPerBlock<T> == 0 && shape.n % used == 0) {
    shape = {shape.n / used, used, used};
  }
  const ow_rescaling instruction = {"AscendDequant",
                                    rows_of(dst, in_blocks<T>(shape.n)),
                                    rows_of(src, shape.n),
                                    scale.value,
                                    Coefficient(kNoOffset).value,
                                    scratch,
                                    shape.m,
                                    used,
                                    0};
  ow_rescale(&instruction);
}

// The source is [k, n] with coefficients [groups, n], or transposed [n, k] with [n, groups].
template <typename In, typename Out>
void antiquantize(const AscendC::LocalTensor<Out>& dst, const AscendC::LocalTensor<In>& src,
                  const Coefficient& offset, const Coefficient& scale, const ow_span* scratch,
                  bool is_transposed, uint32_t k, const AscendC::AntiQuantShapeInfo& shape) {
  OW_REQUIRE_NAMED(AscendAntiQuant, In, kInt8 | kInt4, "int8_t or int4b_t");
  OW_REQUIRE(AscendAntiQuant, Out, kAllReals);
  ow_rescaling instruction = {"AscendAntiQuant",
                              rows_of(dst, src.GetSize()),
                              rows_of(src, src.GetSize()),
                              scale.value,
                              offset.value,
                              scratch,
                              1,
                              src.GetSize(),
                              1};
  if (scale.is_tensor()) {
    uint32_t n = is_transposed ? shape.scaleHeight : shape.scaleWidth;
    uint32_t groups = is_transposed ? shape.scaleWidth : shape.scaleHeight;
    if (n == 0) n = rows_of_length("AscendAntiQuant", src.GetSize(), k);
    if (groups == 0 && n != 0) groups = scale.size / n;
    if (groups == 0 || k < groups || k % groups != 0 ||
        (kTypeOf<In> == OW_INT4 && (is_transposed ? k : n) % 2 != 0))
      fail("AscendAntiQuant: K is %u and N is %u, which %u groups do not fit", k, n, groups);
    instruction.rows = is_transposed ? n : k;
    instruction.columns = instruction.dst.pitch = instruction.src.pitch = is_transposed ? k : n;
    ow_coefficient* const both[] = {&instruction.scale, &instruction.offset};
    for (ow_coefficient* coefficient : both) {
      coefficient->table.pitch = is_transposed ? groups : n;
      (is_transposed ? coefficient->columns_sharing : coefficient->rows_sharing) = k / groups;
    }
  }
  ow_rescale(&instruction);
}

}  // namespace opwright::ascendc

#define OW_QUANT(...)                                                    \
  template <typename T, bool kReusesSource = false,                      \
            const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG> \
  void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__)

#define OW_DEQUANT(Scale, ...)                                                                \
  template <typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
  void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,              \
                     const Scale& scale, ##__VA_ARGS__)

#define OW_REQUIRE_SCALE                                                      \
  OW_REQUIRE_NAMED(AscendDequant, S, lowering::kAllReals | lowering::kUint64, \
                   "a scale of float, half, bfloat16_t or uint64_t")

#define OW_ANTI_QUANT(...)                                                                   \
  template <typename In, typename Out, bool kIsTransposed>                                   \
  void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, __VA_ARGS__, \
                       uint32_t k, const AntiQuantShapeInfo& shape = {})

// With the buffer's parameter in front, so that it can lead a list.
#define OW_QUANT_FORMS(span, ...)                                                                  \
  OW_QUANT(__VA_ARGS__ const lowering::Coefficient& scale, const lowering::Coefficient& offset) {  \
    lowering::quantize(dst, src, span, scale, offset, scale.size, src.GetSize(), kConfig);         \
  }                                                                                                \
  OW_QUANT(__VA_ARGS__ float scale, float offset, uint32_t count) {                                \
    lowering::quantize(dst, src, span, scale, offset, 0, count, kConfig);                          \
  }                                                                                                \
  OW_QUANT(__VA_ARGS__ const LocalTensor<T>& scale, lowering::Scalar<T> offset, uint32_t channels, \
           uint32_t count) {                                                                       \
    lowering::quantize(dst, src, span, scale, offset, channels, count, kConfig);                   \
  }                                                                                                \
  OW_QUANT(__VA_ARGS__ const LocalTensor<T>& scale, const LocalTensor<T>& offset,                  \
           uint32_t channels, uint32_t offsets, uint32_t count) {                                  \
    if (offsets != channels)                                                                       \
      lowering::fail("AscendQuant: it has %u scales, but %u offsets", channels, offsets);          \
    lowering::quantize(dst, src, span, scale, offset, channels, count, kConfig);                   \
  }

#define OW_WIDENING_FORMS(span, ...)                                                             \
  OW_DEQUANT(LocalTensor<S>, ##__VA_ARGS__, DequantParams shape) {                               \
    OW_REQUIRE_SCALE;                                                                            \
    lowering::dequantize(dst, src, scale, span, shape, kMode);                                   \
  }                                                                                              \
  OW_DEQUANT(S, ##__VA_ARGS__, DequantParams shape) {                                            \
    OW_REQUIRE(AscendDequant, S, kAllReals);                                                     \
    lowering::dequantize(dst, src, scale, span, shape, kMode);                                   \
  }                                                                                              \
  OW_DEQUANT(LocalTensor<S>, ##__VA_ARGS__, uint32_t channels) {                                 \
    OW_REQUIRE_SCALE;                                                                            \
    lowering::dequantize(dst, src, scale, span, {1, src.GetSize(), channels}, kMode);            \
  }                                                                                              \
  OW_DEQUANT(LocalTensor<S>, ##__VA_ARGS__) {                                                    \
    OW_REQUIRE_SCALE;                                                                            \
    lowering::dequantize(dst, src, scale, span, {1, src.GetSize(), scale.GetSize()}, kMode);     \
  }                                                                                              \
  OW_ANTI_QUANT(const lowering::Coefficient& offset, const lowering::Coefficient& scale,         \
                ##__VA_ARGS__) {                                                                 \
    lowering::antiquantize(dst, src, offset, scale, span, kIsTransposed, k, shape);              \
  }                                                                                              \
  OW_ANTI_QUANT(const lowering::Coefficient& scale, ##__VA_ARGS__) {                             \
    lowering::antiquantize(dst, src, lowering::kNoOffset, scale, span, kIsTransposed, k, shape); \
  }

namespace AscendC {
OW_QUANT_FORMS(nullptr, )
OW_QUANT_FORMS(&scratch.span(), const LocalTensor<uint8_t>& scratch, )
OW_WITH_AND_WITHOUT_SCRATCH(OW_WIDENING_FORMS)
}  // namespace AscendC

#undef OW_QUANT
#undef OW_DEQUANT
#undef OW_REQUIRE_SCALE
#undef OW_ANTI_QUANT
#undef OW_QUANT_FORMS
#undef OW_WIDENING_FORMS
