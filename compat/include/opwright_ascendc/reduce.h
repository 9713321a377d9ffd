// Sums, maxima and minima of pairs, blocks, repeats and whole tensors.
#pragma once

#include "opwright_ascendc/vector.h"

namespace opwright::ascendc {

struct Reduction {
  const char* name;
  ow_reducer reducer;
  ow_reduce_scope scope;
  ow_reduce_output output = OW_VALUE_ONLY;
};

struct ReductionStrides {
  int32_t dst_repeat = 1;
  int32_t src_block = 1;
  int32_t src_repeat = 8;
};

template <typename T>
void reduce(const Reduction& what, const AscendC::LocalTensor<T>& dst,
            const AscendC::LocalTensor<T>& src, const ow_lanes& lanes,
            const ReductionStrides& strides = {}, const ow_span* scratch = nullptr) {
  // The instruction has 16 bits for each stride.
  const ow_reduction instruction = {what.name,
                                    {&dst.span(), 1, static_cast<uint16_t>(strides.dst_repeat)},
                                    {&src.span(), static_cast<uint16_t>(strides.src_block),
                                     static_cast<uint16_t>(strides.src_repeat)},
                                    scratch,
                                    lanes,
                                    kTypeOf<T>,
                                    static_cast<uint8_t>(what.reducer),
                                    static_cast<uint8_t>(what.scope),
                                    static_cast<uint8_t>(what.output)};
  ow_reduce(&instruction);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_PARTS(Name, reducer, scope)                                                        \
  template <typename T, bool kSetsMask = true>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,            \
            lowering::Mask mask, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) { \
    OW_REQUIRE(Name, T, kReals);                                                              \
    lowering::reduce({#Name, reducer, scope}, dst, src, mask.lanes(repeats, kSetsMask),       \
                     {dst_repeat, src_block, src_repeat});                                    \
  }
OW_PARTS(PairReduceSum, OW_SUM, OW_EACH_PAIR)
OW_PARTS(BlockReduceSum, OW_SUM, OW_EACH_BLOCK)
OW_PARTS(BlockReduceMax, OW_MAXIMUM, OW_EACH_BLOCK)
OW_PARTS(BlockReduceMin, OW_MINIMUM, OW_EACH_BLOCK)
#undef OW_PARTS

template <typename T, bool kSetsMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Mask mask,
                    int32_t repeats, int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {
  OW_REQUIRE(WholeReduceSum, T, kReals);
  lowering::reduce({"WholeReduceSum", OW_SUM, OW_EACH_REPEAT}, dst, src,
                   mask.lanes(repeats, kSetsMask), {dst_repeat, src_block, src_repeat});
}

template <typename T, bool kSetsMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                     int32_t elements, int32_t /*dst_block*/, int32_t src_block, int32_t dst_repeat,
                     int32_t src_repeat) {
  AscendC::WholeReduceSum<T, kSetsMask>(dst, src, elements, repeats, dst_repeat, src_block,
                                        src_repeat);
}

#define OW_EXTREMES(Name, reducer)                                                                \
  template <typename T, bool kSetsMask = true>                                                    \
  void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Mask mask,     \
                   int32_t repeats, int32_t dst_repeat, int32_t src_block, int32_t src_repeat,    \
                   ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                          \
    OW_REQUIRE(Whole##Name, T, kReals);                                                           \
    lowering::reduce(                                                                             \
        {"Whole" #Name, reducer, OW_EACH_REPEAT, static_cast<ow_reduce_output>(order)}, dst, src, \
        mask.lanes(repeats, kSetsMask), {dst_repeat, src_block, src_repeat});                     \
  }                                                                                               \
  template <typename T>                                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,     \
            int32_t count, bool gives_index = false) {                                            \
    OW_REQUIRE(Name, T, kReals);                                                                  \
    lowering::reduce(                                                                             \
        {#Name, reducer, OW_ALL_REPEATS, gives_index ? OW_VALUE_THEN_INDEX : OW_VALUE_ONLY}, dst, \
        src, lowering::counted<T>(count).lanes, {}, &work.span());                                \
  }                                                                                               \
  template <typename T>                                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,     \
            lowering::Mask mask, int32_t repeats, int32_t src_repeat, bool gives_index = false) { \
    OW_REQUIRE(Name, T, kReals);                                                                  \
    lowering::reduce(                                                                             \
        {#Name, reducer, OW_ALL_REPEATS, gives_index ? OW_VALUE_THEN_INDEX : OW_VALUE_ONLY}, dst, \
        src, mask.lanes(repeats, true), {1, 1, src_repeat}, &work.span());                        \
  }
OW_EXTREMES(ReduceMax, OW_MAXIMUM)
OW_EXTREMES(ReduceMin, OW_MINIMUM)
#undef OW_EXTREMES

template <typename T, bool kSetsMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count) {
  OW_REQUIRE(ReduceSum, T, kReals);
  lowering::reduce({"ReduceSum", OW_SUM, OW_ALL_REPEATS}, dst, src,
                   lowering::counted<T>(count, kSetsMask).lanes, {}, &work.span());
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               lowering::Mask mask, int32_t repeats, int32_t src_repeat) {
  OW_REQUIRE(ReduceSum, T, kReals);
  lowering::reduce({"ReduceSum", OW_SUM, OW_ALL_REPEATS}, dst, src, mask.lanes(repeats, true),
                   {1, 1, src_repeat}, &work.span());
}

// The result of the latest ReduceSum.
template <typename T>
T GetAccVal() {
  return ow_last_sum();
}

// The best element of the latest WholeReduceMax, WholeReduceMin, ReduceMax or ReduceMin, over all
// its repeats. The index's bits are an integer's.
template <typename T>
void GetReduceMaxMinCount(T& value) {
  OW_REQUIRE(GetReduceMaxMinCount, T, kReals);
  value = ow_last_extreme(nullptr);
}

template <typename T>
void GetReduceMaxMinCount(T& value, T& index) {
  OW_REQUIRE(GetReduceMaxMinCount, T, kReals);
  uint32_t place = 0;
  value = ow_last_extreme(&place);
  __builtin_memcpy(static_cast<void*>(&index), &place, sizeof index);
}

// Their newer names.
template <typename T, typename... Index>
void GetReduceRepeatMaxMinSpr(T& value, Index&... index) {
  AscendC::GetReduceMaxMinCount<T>(value, index...);
}

template <typename T>
T GetReduceRepeatSumSpr() {
  return GetAccVal<T>();
}

}  // namespace AscendC
