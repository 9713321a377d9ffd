// Reductions and running sums along one axis of a matrix.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

// R is the axis that is reduced, and A the one that stays.
namespace Pattern::Reduce {
struct AR {
  static constexpr bool kIsVertical = false;
};
struct RA {
  static constexpr bool kIsVertical = true;
};
}  // namespace Pattern::Reduce

struct SumParams {
  uint32_t outter = 1;  // rows
  uint32_t inner = 0;   // elements from one row to the next
  uint32_t n = 0;       // elements to use in each
};
using MeanParams = SumParams;

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
};

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

}  // namespace AscendC

namespace opwright::ascendc {

template <typename T>
void reduce_axis(const char* name, ow_aggregate aggregate, bool is_vertical,
                 const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                 const ow_span* scratch, const AscendC::SumParams& shape) {
  const ow_axis_reduction instruction = {name,        rows_of(dst, 0), rows_of(src, shape.inner),
                                         scratch,     shape.outter,    shape.n,
                                         is_vertical, aggregate};
  ow_reduce_axis(&instruction);
}

}  // namespace opwright::ascendc

// With `is_padded`, each row of the source starts on a block.
#define OW_BY_PATTERN(Name, aggregate, set, span, ...)                                  \
  template <typename T, typename Axes, bool kReusesSource = false>                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__,        \
            const uint32_t* shape, bool is_padded) {                                    \
    OW_REQUIRE(Name, T, set);                                                           \
    lowering::reduce_axis(                                                              \
        #Name, aggregate, Axes::kIsVertical, dst, src, span,                            \
        {shape[0], is_padded ? lowering::in_blocks<T>(shape[1]) : shape[1], shape[1]}); \
  }

#define OW_AXIS_FORMS(span, ...)                                                    \
  OW_BY_PATTERN(ReduceSum, OW_AGGREGATE_SUM, kReals, span, ##__VA_ARGS__)           \
  OW_BY_PATTERN(ReduceMean, OW_AGGREGATE_MEAN, kReals, span, ##__VA_ARGS__)         \
  OW_BY_PATTERN(ReduceProd, OW_AGGREGATE_PRODUCT, kReals, span, ##__VA_ARGS__)      \
  OW_BY_PATTERN(ReduceMax, OW_AGGREGATE_MAXIMUM, kReals, span, ##__VA_ARGS__)       \
  OW_BY_PATTERN(ReduceMin, OW_AGGREGATE_MINIMUM, kReals, span, ##__VA_ARGS__)       \
  OW_BY_PATTERN(ReduceAny, OW_AGGREGATE_ANY, kTruths, span, ##__VA_ARGS__)          \
  OW_BY_PATTERN(ReduceAll, OW_AGGREGATE_ALL, kTruths, span, ##__VA_ARGS__)          \
  template <typename T, int32_t kReduceDim = -1, bool kReusesSource = false,        \
            bool kIsBasicBlock = false>                                             \
  void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__,     \
           const SumParams& shape) {                                                \
    OW_REQUIRE(Sum, T, kReals);                                                     \
    lowering::reduce_axis("Sum", OW_AGGREGATE_SUM, false, dst, src, span, shape);   \
  }                                                                                 \
  template <typename T, typename Accumulator = T, bool kReusesSource = false,       \
            bool kIsBasicBlock = false, int32_t kReduceDim = -1>                    \
  void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__,    \
            const MeanParams& shape) {                                              \
    OW_REQUIRE(Mean, T, kReals);                                                    \
    lowering::reduce_axis("Mean", OW_AGGREGATE_MEAN, false, dst, src, span, shape); \
  }                                                                                 \
  template <typename T, const CumSumConfig& kConfig = defaultCumSumConfig>          \
  void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row,            \
              const LocalTensor<T>& src, ##__VA_ARGS__, const CumSumInfo& shape) {  \
    OW_REQUIRE(CumSum, T, kReals);                                                  \
    const ow_running_sum instruction = {                                            \
        "CumSum",                                                                   \
        lowering::rows_of(dst, shape.inner),                                        \
        kConfig.outputLastRow ? lowering::rows_of(last_row, 0) : ow_rows{},         \
        lowering::rows_of(src, shape.inner),                                        \
        span,                                                                       \
        shape.outter,                                                               \
        shape.inner,                                                                \
        !kConfig.isLastAxis};                                                       \
    ow_accumulate(&instruction);                                                    \
  }

namespace AscendC {
OW_WITH_AND_WITHOUT_SCRATCH(OW_AXIS_FORMS)
}  // namespace AscendC

#undef OW_BY_PATTERN
#undef OW_AXIS_FORMS
