// The softmax family. Each works along the last axis. A row's maximum, sum or factor fills a block.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;  // this and the next leave out the padding
  uint32_t oriSrcK = 0;
};

// Without broadcast, a statistic is one element for each row.
enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

}  // namespace AscendC

namespace opwright::ascendc {

// The call's own shape comes first, then the source's, then the tiling's.
template <typename T, typename Tiling>
AscendC::SoftMaxShapeInfo softmax_shape(const char* name, const AscendC::LocalTensor<T>& src,
                                        const Tiling& tiling, AscendC::SoftMaxShapeInfo shape,
                                        const AscendC::SoftmaxConfig& config = {}) {
  if (shape.srcK == 0) {
    const AscendC::ShapeInfo own = src.GetShapeInfo();
    shape = {tiling.srcM, tiling.srcK};
    if (own.shapeDim > 0) shape = {1, own.shape[own.shapeDim - 1]};
    for (int axis = 0; axis + 1 < own.shapeDim; ++axis) shape.srcM *= own.shape[axis];
    if (own.originalShapeDim > 0) shape.oriSrcK = own.originalShape[own.originalShapeDim - 1];
  }
  if (shape.srcK == 0)
    fail("%s: it has no shape. Pass a SoftMaxShapeInfo, or a tiling that was filled in", name);
  if (config.oriSrcM != 0) shape.oriSrcM = config.oriSrcM;
  if (config.oriSrcK != 0) shape.oriSrcK = config.oriSrcK;
  if (shape.oriSrcM == 0 || shape.oriSrcM > shape.srcM) shape.oriSrcM = shape.srcM;
  if (shape.oriSrcK == 0) shape.oriSrcK = shape.srcK;
  return shape;
}

struct SoftmaxStatistics {
  ow_rows max;
  ow_rows sum;
  ow_rows rescale;
  ow_rows old_max;
  ow_rows old_sum;
};

template <typename T>
ow_rows statistic(const AscendC::LocalTensor<T>& tensor,
                  const AscendC::SoftmaxConfig& config = {}) {
  static_assert(is_in<T>(kReals), "A softmax's maximum, sum and factor are half or float.");
  return rows_of(tensor, config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL ? kPerBlock<T> : 1);
}

template <typename T>
void softmax(const char* name, ow_softmax_form form, const AscendC::LocalTensor<T>& dst,
             const AscendC::LocalTensor<T>& src, const SoftmaxStatistics& statistics,
             const ow_span* scratch, const AscendC::SoftMaxShapeInfo& shape) {
  const ow_softmax_rows instruction = {name,
                                       rows_of(dst, shape.srcK),
                                       rows_of(src, shape.srcK),
                                       statistics.max,
                                       statistics.sum,
                                       statistics.rescale,
                                       statistics.old_max,
                                       statistics.old_sum,
                                       scratch,
                                       shape.oriSrcM,
                                       shape.oriSrcK,
                                       form};
  ow_softmax(&instruction);
}

// The first tile of a row has no earlier part, and so no factor.
template <typename Statistic, typename Factor>
SoftmaxStatistics flash_statistics(const AscendC::LocalTensor<Statistic>& max,
                                   const AscendC::LocalTensor<Statistic>& sum,
                                   const AscendC::LocalTensor<Factor>& rescale,
                                   const AscendC::LocalTensor<Statistic>& old_max,
                                   const AscendC::LocalTensor<Statistic>& old_sum, bool updates,
                                   const AscendC::SoftmaxConfig& config = {}) {
  if (!updates) return {statistic(max, config), statistic(sum, config), {}, {}, {}};
  return {statistic(max, config), statistic(sum, config), statistic(rescale, config),
          statistic(old_max, config), statistic(old_sum, config)};
}

template <typename T>
void softmax_gradient(const char* name, const AscendC::LocalTensor<T>& dst,
                      const AscendC::LocalTensor<T>& gradient, const AscendC::LocalTensor<T>& src,
                      bool gives_dot, const ow_span* scratch,
                      const AscendC::SoftMaxShapeInfo& shape) {
  const ow_softmax_gradient_rows instruction = {name,
                                                gives_dot ? ow_rows{} : rows_of(dst, shape.srcK),
                                                gives_dot ? statistic(dst) : ow_rows{},
                                                rows_of(gradient, shape.srcK),
                                                rows_of(src, shape.srcK),
                                                scratch,
                                                shape.oriSrcM,
                                                shape.oriSrcK};
  ow_softmax_gradient(&instruction);
}

}  // namespace opwright::ascendc

#define OW_REQUIRE_ND(Name)    \
  OW_REQUIRE(Name, T, kReals); \
  static_assert(!kIsNz, #Name ": opwright does not support the NZ format here yet.")

// Inside a call with `src`, `tiling` and `shape`.
#define OW_SHAPE(Name, ...) lowering::softmax_shape(#Name, src, tiling, shape, ##__VA_ARGS__)

#define OW_SOFTMAX_FORMS(span, ...)                                                                \
  template <typename T, bool kReusesSource = false, bool kIsBasicBlock = false,                    \
            const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>                                    \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__,                \
               const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {                  \
    OW_REQUIRE(SoftMax, T, kReals);                                                                \
    lowering::softmax("SoftMax", OW_SOFTMAX_NORMALIZED, dst, src, {}, span,                        \
                      OW_SHAPE(SoftMax, kConfig));                                                 \
  }                                                                                                \
  template <typename T, bool kReusesSource = false, bool kIsBasicBlock = false,                    \
            bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename S>    \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,    \
               const LocalTensor<T>& src, ##__VA_ARGS__, const SoftMaxTiling& tiling,              \
               const SoftMaxShapeInfo& shape = {}) {                                               \
    OW_REQUIRE_ND(SoftMax);                                                                        \
    lowering::softmax(                                                                             \
        "SoftMax", OW_SOFTMAX_NORMALIZED, dst, src,                                                \
        {lowering::statistic(max, kConfig), lowering::statistic(sum, kConfig), {}, {}, {}}, span,  \
        OW_SHAPE(SoftMax, kConfig));                                                               \
  }                                                                                                \
  template <typename T, bool kReusesSource = false, bool kIsBasicBlock = false,                    \
            bool kIsNz = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename S>    \
  void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum,                         \
                     const LocalTensor<S>& max, const LocalTensor<T>& src, ##__VA_ARGS__,          \
                     const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {            \
    OW_REQUIRE_ND(SimpleSoftMax);                                                                  \
    lowering::softmax(                                                                             \
        "SimpleSoftMax", OW_SOFTMAX_GIVEN, dst, src,                                               \
        {{}, {}, {}, lowering::statistic(max, kConfig), lowering::statistic(sum, kConfig)}, span,  \
        OW_SHAPE(SimpleSoftMax, kConfig));                                                         \
  }                                                                                                \
  template <typename T, bool kReusesSource = false, bool kIsNz = false, typename S>                \
  void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, \
                  const LocalTensor<T>& src, ##__VA_ARGS__, const LogSoftMaxTiling& tiling,        \
                  const SoftMaxShapeInfo& shape = {}) {                                            \
    OW_REQUIRE_ND(LogSoftMax);                                                                     \
    lowering::softmax("LogSoftMax", OW_SOFTMAX_LOGARITHM, dst, src,                                \
                      {lowering::statistic(max), lowering::statistic(sum), {}, {}, {}}, span,      \
                      OW_SHAPE(LogSoftMax));                                                       \
  }                                                                                                \
  template <typename T, bool kIsBasicBlock = false, typename S, typename F>                        \
  void SoftmaxFlash(const LocalTensor<T>& dst, const LocalTensor<S>& sum,                          \
                    const LocalTensor<S>& max, const LocalTensor<T>& src,                          \
                    const LocalTensor<F>& rescale, const LocalTensor<S>& old_sum,                  \
                    const LocalTensor<S>& old_max, ##__VA_ARGS__, const SoftMaxTiling& tiling,     \
                    bool updates = false, const SoftMaxShapeInfo& shape = {}) {                    \
    OW_REQUIRE(SoftmaxFlash, T, kReals);                                                           \
    lowering::softmax("SoftmaxFlash", OW_SOFTMAX_NORMALIZED, dst, src,                             \
                      lowering::flash_statistics(max, sum, rescale, old_max, old_sum, updates),    \
                      span, OW_SHAPE(SoftmaxFlash));                                               \
  }                                                                                                \
  template <typename T, bool kUpdates = false, bool kReusesSource = false,                         \
            bool kIsBasicBlock = false, bool kIsNz = false,                                        \
            const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG, typename S, typename F>            \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& sum,                        \
                      const LocalTensor<S>& max, const LocalTensor<T>& src,                        \
                      const LocalTensor<F>& rescale, const LocalTensor<S>& old_sum,                \
                      const LocalTensor<S>& old_max, ##__VA_ARGS__, const SoftMaxTiling& tiling,   \
                      const SoftMaxShapeInfo& shape = {}) {                                        \
    OW_REQUIRE_ND(SoftmaxFlashV2);                                                                 \
    lowering::softmax(                                                                             \
        "SoftmaxFlashV2", OW_SOFTMAX_UNNORMALIZED, dst, src,                                       \
        lowering::flash_statistics(max, sum, rescale, old_max, old_sum, kUpdates, kConfig), span,  \
        OW_SHAPE(SoftmaxFlashV2, kConfig));                                                        \
  }                                                                                                \
  template <typename T, bool kReusesSource = false, bool kIsNz = false>                            \
  void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& gradient,                      \
                   const LocalTensor<T>& src, ##__VA_ARGS__, const SoftMaxTiling& tiling,          \
                   bool gives_dot = false, const SoftMaxShapeInfo& shape = {}) {                   \
    OW_REQUIRE_ND(SoftmaxGrad);                                                                    \
    lowering::softmax_gradient("SoftmaxGrad", dst, gradient, src, gives_dot, span,                 \
                               OW_SHAPE(SoftmaxGrad));                                             \
  }                                                                                                \
  template <typename T, bool kIsBasicBlock = false, bool kIsNz = false>                            \
  void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& gradient,                 \
                        const LocalTensor<T>& src, ##__VA_ARGS__, const SoftMaxTiling& tiling,     \
                        const SoftMaxShapeInfo& shape = {}) {                                      \
    OW_REQUIRE_ND(SoftmaxGradFront);                                                               \
    lowering::softmax_gradient("SoftmaxGradFront", dst, gradient, src, true, span,                 \
                               OW_SHAPE(SoftmaxGradFront));                                        \
  }

namespace AscendC {

OW_WITH_AND_WITHOUT_SCRATCH(OW_SOFTMAX_FORMS)

inline SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape,
                                              uint32_t /*element_bytes*/, uint32_t statistic_bytes,
                                              uint32_t /*scratch_bytes*/, bool /*updates*/ = false,
                                              bool /*is_basic_block*/ = false,
                                              bool /*is_nz*/ = false,
                                              bool /*is_without_broadcast*/ = false) {
  return opwright::softmax_tiling<SoftMaxTiling>(shape.srcM, shape.srcK, statistic_bytes);
}

}  // namespace AscendC

#undef OW_REQUIRE_ND
#undef OW_SHAPE
#undef OW_SOFTMAX_FORMS
