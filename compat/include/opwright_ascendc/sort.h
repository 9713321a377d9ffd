// Sorting. A record takes 8 bytes: the score, and at offset 4 a 32-bit index.
#pragma once

#include "opwright_ascendc/vector.h"

namespace AscendC {

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool stops, uint16_t valid_lists, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid_lists),
        repeatTimes(static_cast<uint8_t>(repeats)) {}

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
            const LocalTensor<uint32_t>& indices, int32_t repeats) {
  OW_REQUIRE(Sort32, T, kReals);
  if (repeats < 0 || repeats > MAX_REPEAT_TIMES) {
    lowering::fail("Sort32: it has %d repeats, but the chip takes at most 255", repeats);
  }
  const ow_sorting instruction = {"Sort32",
                                  &dst.span(),
                                  &scores.span(),
                                  &indices.span(),
                                  static_cast<uint32_t>(repeats),
                                  32,
                                  lowering::kTypeOf<T>};
  ow_sort(&instruction);
}

template <typename T, bool kSortsAll>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
          const LocalTensor<uint32_t>& indices, const LocalTensor<T>& /*scratch*/,
          int32_t repeats) {
  OW_REQUIRE(Sort, T, kReals);
  const uint32_t runs = static_cast<uint16_t>(repeats);
  const ow_sorting instruction = {"Sort",
                                  &dst.span(),
                                  &scores.span(),
                                  &indices.span(),
                                  kSortsAll ? 1 : runs,
                                  kSortsAll ? 32 * runs : 32,
                                  lowering::kTypeOf<T>};
  ow_sort(&instruction);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info) {
  OW_REQUIRE(MrgSort, T, kReals);
  ow_merging instruction = {
      "MrgSort",
      &dst.span(),
      {&src.src1.span(), &src.src2.span(), &src.src3.span(), &src.src4.span()},
      {},
      info.repeatTimes,
      info.ifExhaustedSuspension,
      lowering::kTypeOf<T>};
  for (int list = 0; list < 4; ++list) {
    instruction.lengths[list] = info.elementLengths[list];
    if (((info.validBit >> list) & 1) == 0) instruction.lists[list] = nullptr;
  }
  ow_merge(&instruction);
}

template <typename T, bool kStopsWhenExhausted = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4],
             uint32_t taken[4], uint16_t valid_lists, int32_t repeats) {
  AscendC::MrgSort(dst, src,
                   {lengths, kStopsWhenExhausted, valid_lists, static_cast<uint16_t>(repeats)});
  for (uint32_t list = 0; list < 4; ++list) taken[list] = ow_last_merge_count(list);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  uint16_t* const taken[] = {&first, &second, &third, &fourth};
  for (uint32_t list = 0; list < 4; ++list)
    *taken[list] = static_cast<uint16_t>(ow_last_merge_count(list));
}

// This chip sorts scores as they are, so there is nothing to prepare.
template <typename T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& scores,
            const LocalTensor<T>& /*scratch*/, int32_t /*repeats*/) {
  prepared = scores;
}

// Splits 32 records for each repeat.
template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& records, int32_t repeats) {
  OW_REQUIRE(Extract, T, kReals);
  const uint32_t count = 32 * static_cast<uint32_t>(repeats);
  ow_rearrangement parts[] = {
      {"Extract",
       &scores.span(),
       &records.span(),
       sizeof(T),
       {1, 1, count},
       {0, 0, sizeof(T)},
       {0, 0, 8},
       0,
       0},
      {"Extract", &indices.span(), &records.span(), 4, {1, 1, count}, {0, 0, 4}, {0, 0, 8}, 0, 4}};
  // A part that replaces the records goes last.
  const int first = scores.span().data == records.span().data ? 1 : 0;
  ow_rearrange(&parts[first]);
  ow_rearrange(&parts[1 - first]);
}

// Both count elements of T.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

}  // namespace AscendC
