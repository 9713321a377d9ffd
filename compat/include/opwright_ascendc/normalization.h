// The normalisations. A mean, variance or inverse deviation is one element for each row or group.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

struct LayerNormPara {
  uint32_t aLength;  // rows
  uint32_t rLength;  // elements to use in each
  uint32_t rLengthWithPadding;
};
using NormalizePara = LayerNormPara;

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};

inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = {};

}  // namespace AscendC

namespace opwright::ascendc {

// The caller adds the weights and the statistics.
template <typename T>
ow_normalization normalization(const char* name, ow_moments moments,
                               const AscendC::LocalTensor<T>& dst,
                               const AscendC::LocalTensor<T>& src, const ow_span* scratch,
                               float epsilon, const AscendC::LayerNormPara& shape) {
  if (shape.rLengthWithPadding == 0) fail("%s: its rows have no length. Fill the tiling in", name);
  ow_normalization instruction = {};
  instruction.name = name;
  instruction.dst = rows_of(dst, shape.rLengthWithPadding);
  instruction.src = rows_of(src, shape.rLengthWithPadding);
  instruction.scratch = scratch;
  instruction.groups = shape.aLength;
  instruction.rows_in_group = 1;
  instruction.columns = shape.rLength != 0 ? shape.rLength : shape.rLengthWithPadding;
  instruction.moments = moments;
  instruction.epsilon = epsilon;
  return instruction;
}

template <typename Tiling>
AscendC::LayerNormPara rows_in(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

template <typename Weight, typename Config = AscendC::LayerNormConfig>
void normalize(ow_normalization instruction, const AscendC::LocalTensor<Weight>& gamma,
               const AscendC::LocalTensor<Weight>& beta, const ow_rows& mean,
               const ow_rows& variance, const ow_rows& inverse_deviation,
               const Config& config = {}) {
  if (!config.isNoGamma) instruction.gain = rows_of(gamma, 0);
  if (!config.isNoBeta) instruction.bias = rows_of(beta, 0);
  if (!config.isOnlyOutput || instruction.moments == OW_MOMENTS_GIVEN) instruction.mean = mean;
  if (!config.isOnlyOutput) instruction.inverse_deviation = inverse_deviation;
  instruction.variance = variance;
  ow_normalize(&instruction);
}

}  // namespace opwright::ascendc

#define OW_NORMALIZATION_FORMS(span, ...)                                                          \
  template <typename T, bool kIsBasicBlock = false>                                                \
  void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,  \
               ##__VA_ARGS__, lowering::Scalar<T> epsilon, const RmsNormTiling& tiling) {          \
    OW_REQUIRE(RmsNorm, T, kReals);                                                                \
    ow_normalization instruction = lowering::normalization(                                        \
        "RmsNorm", OW_MOMENTS_UNCENTERED, dst, src, span, epsilon, lowering::rows_in(tiling));     \
    instruction.gain = lowering::rows_of(gamma, 0);                                                \
    ow_normalize(&instruction);                                                                    \
  }                                                                                                \
  template <typename T, bool kReusesSource = false>                                                \
  void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,                            \
                 const LocalTensor<T>& variance, const LocalTensor<T>& src,                        \
                 const LocalTensor<T>& gamma, const LocalTensor<T>& beta, ##__VA_ARGS__,           \
                 lowering::Scalar<T> epsilon, const LayerNormTiling& tiling) {                     \
    OW_REQUIRE(LayerNorm, T, kReals);                                                              \
    lowering::normalize(lowering::normalization("LayerNorm", OW_MOMENTS_CENTERED, dst, src, span,  \
                                                epsilon, lowering::rows_in(tiling)),               \
                        gamma, beta, lowering::rows_of(mean, 1), lowering::rows_of(variance, 1),   \
                        {});                                                                       \
  }                                                                                                \
  template <typename Weight, typename T, bool kReusesSource = false,                               \
            const LayerNormConfig& kConfig = LNCFG_NORM>                                           \
  void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,                        \
                 const LocalTensor<float>& inverse_deviation, const LocalTensor<T>& src,           \
                 const LocalTensor<Weight>& gamma, const LocalTensor<Weight>& beta, float epsilon, \
                 ##__VA_ARGS__, const LayerNormPara& shape,                                        \
                 const LayerNormSeparateTiling& /*tiling*/) {                                      \
    OW_REQUIRE(LayerNorm, T, kReals);                                                              \
    OW_REQUIRE(LayerNorm, Weight, kReals);                                                         \
    lowering::normalize(                                                                           \
        lowering::normalization("LayerNorm", OW_MOMENTS_CENTERED, dst, src, span, epsilon, shape), \
        gamma, beta, lowering::rows_of(mean, 1), {}, lowering::rows_of(inverse_deviation, 1),      \
        kConfig);                                                                                  \
  }                                                                                                \
  template <typename Weight, typename T, bool kReusesSource = false,                               \
            const NormalizeConfig& kConfig = NLCFG_NORM>                                           \
  void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& inverse_deviation,           \
                 const LocalTensor<float>& mean, const LocalTensor<float>& variance,               \
                 const LocalTensor<T>& src, const LocalTensor<Weight>& gamma,                      \
                 const LocalTensor<Weight>& beta, ##__VA_ARGS__, float epsilon,                    \
                 const NormalizePara& shape) {                                                     \
    OW_REQUIRE(Normalize, T, kReals);                                                              \
    OW_REQUIRE(Normalize, Weight, kReals);                                                         \
    lowering::normalize(                                                                           \
        lowering::normalization("Normalize", OW_MOMENTS_GIVEN, dst, src, span, epsilon, shape),    \
        gamma, beta, lowering::rows_of(mean, 1), lowering::rows_of(variance, 1),                   \
        lowering::rows_of(inverse_deviation, 1), kConfig);                                         \
  }                                                                                                \
  template <typename T, bool kReusesSource = false>                                                \
  void GroupNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,                            \
                 const LocalTensor<T>& variance, const LocalTensor<T>& src,                        \
                 const LocalTensor<T>& gamma, const LocalTensor<T>& beta, ##__VA_ARGS__,           \
                 lowering::Scalar<T> epsilon, const GroupNormTiling& tiling) {                     \
    OW_REQUIRE(GroupNorm, T, kReals);                                                              \
    if (tiling.g * tiling.d != tiling.c)                                                           \
      lowering::fail("GroupNorm: %u channels do not make %u equal groups", tiling.c, tiling.g);    \
    ow_normalization instruction =                                                                 \
        lowering::normalization("GroupNorm", OW_MOMENTS_CENTERED, dst, src, span, epsilon,         \
                                {tiling.n * tiling.g, tiling.hw, tiling.hwAlignSize});             \
    instruction.rows_in_group = tiling.d;                                                          \
    instruction.channels = tiling.c;                                                               \
    lowering::normalize(instruction, gamma, beta, lowering::rows_of(mean, 1),                      \
                        lowering::rows_of(variance, 1), {});                                       \
  }

namespace AscendC {
OW_WITH_AND_WITHOUT_SCRATCH(OW_NORMALIZATION_FORMS)
}  // namespace AscendC

#undef OW_NORMALIZATION_FORMS
