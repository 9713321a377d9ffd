// The largest or smallest elements of each row.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1;  // rows
  int32_t inner = 0;   // elements from one row to the next
  int32_t n = 0;       // elements to use in each
};

// In the normal mode each row of results starts on a block, and the rows share their indices. In
// the other, results are dense and each row has its own.
#define OW_TOPK_FORM(span, ...)                                                            \
  template <typename T, bool kHasIndices = false, bool kHasFinished = false,               \
            bool kReusesSource = false, TopKMode kMode = TopKMode::TOPK_NORMAL>            \
  void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,             \
            const LocalTensor<T>& src, const LocalTensor<int32_t>& src_indices,            \
            const LocalTensor<bool>& finished, ##__VA_ARGS__, int32_t k,                   \
            const TopkTiling& /*tiling*/, const TopKInfo& shape, bool is_largest = true) { \
    OW_REQUIRE(TopK, T, kReals);                                                           \
    constexpr bool kIsNormal = kMode == TopKMode::TOPK_NORMAL;                             \
    const auto kept = static_cast<uint32_t>(k);                                            \
    const auto pitch = static_cast<uint32_t>(shape.inner);                                 \
    const ow_ranking instruction = {                                                       \
        "TopK",                                                                            \
        lowering::rows_of(values, kIsNormal ? lowering::in_blocks<T>(kept) : kept),        \
        lowering::rows_of(indices, kIsNormal ? lowering::in_blocks<int32_t>(kept) : kept), \
        lowering::rows_of(src, pitch),                                                     \
        kHasIndices ? lowering::rows_of(src_indices, kIsNormal ? 0 : pitch) : ow_rows{},   \
        kHasFinished ? lowering::rows_of(finished, 0) : ow_rows{},                         \
        span,                                                                              \
        static_cast<uint32_t>(shape.outter),                                               \
        static_cast<uint32_t>(shape.n),                                                    \
        kept,                                                                              \
        !is_largest};                                                                      \
    ow_rank(&instruction);                                                                 \
  }
OW_WITH_AND_WITHOUT_SCRATCH(OW_TOPK_FORM)
#undef OW_TOPK_FORM

}  // namespace AscendC
