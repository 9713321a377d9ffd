#include <algorithm>

#include "support/kernel.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

TEST(Reductions, OfPairsBlocksAndRepeats) {
  run([] {
    const auto x = tile<float>(sequence(512));
    const auto dst = tile<float>({}, -1);
    WholeReduceSum(dst, x, 3, 2, 2, 1, 4);
    EXPECT_THAT(read(dst, 4), ElementsAre(0 + 1 + 2, -1, 32 + 33 + 34, -1));
    BlockReduceSum(dst, x, 2, 64, 1, 1, 8);
    EXPECT_EQ(read(dst, 16), sequence(16, 28, 64));
    BlockReduceMax(dst, x, 1, 64, 1, 2, 8);
    EXPECT_EQ(read(dst, 8), sequence(8, 7, 16));
    BlockReduceMin(dst, x, 1, 64, 1, 1, 8);
    EXPECT_EQ(read(dst, 8), sequence(8, 0, 8));
    PairReduceSum(dst, x, 2, 64, 1, 1, 8);
    EXPECT_EQ(read(dst, 64), sequence(64, 1, 4));
    RepeatReduceSum(dst, x, 2, 2, 0, 1, 1, 1);
    EXPECT_THAT(read(dst, 2), ElementsAre(1, 17));
  });
}

TEST(Reductions, HalfAccumulatesInHalf) {
  run([] {
    const auto dst = tile<half>();
    WholeReduceSum(dst, tile<half>({2048, 1, 1, 0}), 4, 1, 1, 1, 8);
    EXPECT_EQ(dst.GetValue(0), 2048);
  });
}

TEST(Reductions, GiveValueAndIndexInEachOrder) {
  run([] {
    const auto x = tile<float>({1, 8, 3, 8, -2});
    const auto dst = tile<float>();
    const auto words = dst.ReinterpretCast<uint32_t>();
    WholeReduceMax(dst, x, 5, 1, 1, 1, 8);
    EXPECT_TRUE(dst.GetValue(0) == 8 && words.GetValue(1) == 1);
    WholeReduceMin(dst, x, 5, 1, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE);
    EXPECT_TRUE(words.GetValue(0) == 4 && dst.GetValue(1) == -2);
    WholeReduceMax(dst, x, 5, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    EXPECT_THAT(read(dst, 2), ElementsAre(8, 0));

    const auto halves = tile<half>({}, 1);
    halves.SetValue(128 + 9, 2);
    WholeReduceMax(dst.ReinterpretCast<half>(), halves, 128, 2, 1, 1, 8,
                   ReduceOrder::ORDER_ONLY_INDEX);
    EXPECT_THAT(read(words, 2), ElementsAre(0, 9));
  });
}

TEST(Reductions, OfWholeTensors) {
  run([] {
    const auto x = tile<float>(sequence(512));
    const auto work = tile<float>();
    const auto dst = tile<float>();
    ReduceSum(dst[1], x, work, 301);
    EXPECT_EQ(dst.GetValue(1), 300 * 301 / 2);
    EXPECT_EQ(GetAccVal<float>(), 300 * 301 / 2);
    const uint64_t lanes[2] = {0b110, 0};
    ReduceMin(dst, x, work, lanes, 3, 8);
    EXPECT_EQ(dst.GetValue(0), 1);
    ReduceSum(dst, x, work, lanes, 2, 8);
    EXPECT_EQ(dst.GetValue(0), 1 + 2 + 65 + 66);
    ReduceMax(dst, x, work, 200, true);
    EXPECT_TRUE(dst.GetValue(0) == 199 && dst.ReinterpretCast<uint32_t>().GetValue(1) == 199);
    Sum(dst, x, {2, 8, 3});
    EXPECT_THAT(read(dst, 2), ElementsAre(3, 27));
  });
}

TEST(Gather, TakesByteOffsets) {
  run([] {
    const auto dst = tile<half>();
    Gather(dst, tile<half>(sequence(512)), tile<uint32_t>({20, 0, 6}), 100, 3);
    EXPECT_THAT(read(dst, 4), ElementsAre(60, 50, 53, 0));
  });
}

TEST(GatherMask, PacksByFixedAndGivenPatterns) {
  run([] {
    const auto x = tile<float>(sequence(512));
    const auto dst = tile<float>();
    uint64_t kept = 0;
    GatherMask(dst, x, 2, false, 0, {1, 2, 8, 0}, kept);
    EXPECT_EQ(read(dst, kept), sequence(64, 1, 2));
    GatherMask(dst, x, 5, true, 100, {1, 1, 0, 0}, kept);
    EXPECT_EQ(read(dst, kept), sequence(25, 2, 4));
    GatherMask(dst, x, tile<uint32_t>({0b101, 0b11}), true, 33, {1, 2, 8, 0}, kept);
    EXPECT_THAT(read(dst, kept), ElementsAre(0, 2, 32, 64, 66, 96));
  });
}

TEST(Permutations, BrcbCopyTransposeAndBroadcast) {
  run([] {
    const auto x = tile<half>(sequence(512));
    const auto dst = tile<half>();
    Brcb(dst, x, 2, {1, 8});
    for (uint32_t block = 0; block < 16; ++block)
      EXPECT_THAT(read(dst, 16, 16 * block), Each(block));
    Copy(dst, x, 2, 2, {1, 1, 1, 4});
    EXPECT_THAT(read(dst, 3, 16), ElementsAre(64, 65, 1));
    Transpose(dst, x);
    EXPECT_EQ(read(dst, 16, 16), sequence(16, 1, 16));

    const uint32_t wide[] = {2, 3};
    const uint32_t column[] = {2, 1};
    const uint32_t row[] = {1, 3};
    BroadCast<half, 2, 1>(dst, x, wide, column);
    EXPECT_THAT(read(dst, 6), ElementsAre(0, 0, 0, 1, 1, 1));
    Broadcast<half, 2, 0>(dst, x, wide, row);
    EXPECT_THAT(read(dst, 6), ElementsAre(0, 1, 2, 0, 1, 2));
  });
}

TEST(Permutations, CopyInCounterModeCountsEachRepeat) {
  run([] {
    const auto dst = tile<float>({}, -1);
    const auto src = tile<float>(sequence(512));
    SetMaskCount();
    Copy(dst, src, 70, 2, {1, 1, 10, 0});
    EXPECT_THAT(read(dst, 2, 69), ElementsAre(69, -1));
    EXPECT_EQ(read(dst, 70, 80), sequence(70));
  });
}

Numbers shuffled(size_t count) {
  Numbers values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i * 37 % 101) - 50;
  return values;
}

template <typename T>
void expect_sorted(const LocalTensor<T>& records, const Numbers& scores) {
  Numbers order = sequence(scores.size());
  const auto score = [&](double index) { return scores[static_cast<size_t>(index)]; };
  std::stable_sort(order.begin(), order.end(),
                   [&](double a, double b) { return score(a) > score(b); });
  const auto values = tile<T>();
  const auto indices = tile<uint32_t>();
  Extract(values, indices, records, static_cast<int32_t>(scores.size() / 32));
  EXPECT_EQ(read(indices, scores.size()), order);
  for (uint32_t i = 0; i < scores.size(); ++i) {
    EXPECT_EQ(values.GetValue(i), score(order[i]));
    EXPECT_EQ(records.GetValue(GetSortOffset<T>(i)), score(order[i]));
    EXPECT_EQ(records.template ReinterpretCast<uint32_t>().GetValue(2 * i + 1), order[i]);
  }
}

TEST(Sorting, Sort32ThenMrgSortIsDescending) {
  run([] {
    const auto runs = tile<float>();
    const auto merged = tile<float>();
    Sort32(runs, tile<float>(shuffled(128)), tile<uint32_t>(sequence(128)), 4);
    const uint16_t lengths[4] = {32, 32, 32, 32};
    MrgSort<float>(merged, {runs, runs[64], runs[128], runs[192]}, {lengths, false, 0b1111, 1});
    expect_sorted(merged, shuffled(128));
  });
}

TEST(Sorting, AFullSortOfHalves) {
  run([] {
    const auto records = tile<half>();
    const auto scratch = tile<half>();
    LocalTensor<half> prepared;
    Concat(prepared, tile<half>(shuffled(96)), scratch, 6);
    Sort<half, true>(records, prepared, tile<uint32_t>(sequence(96)), scratch, 3);
    expect_sorted(records, shuffled(96));
  });
}

TEST(Sorting, AMergeCanStopWhenAListRunsOut) {
  run([] {
    const auto first = tile<float>({9, 0, 7, 0});
    const auto second = tile<float>({8, 0, 2, 0, 1, 0});
    const auto dst = tile<float>({}, -1);
    const uint16_t lengths[4] = {2, 3, 0, 0};
    uint32_t taken[4] = {};
    MrgSort<float, true>(dst, {first, second, first, first}, lengths, taken, 0b11, 1);
    EXPECT_THAT(read(dst, 7), ElementsAre(9, 0, 8, 0, 7, 0, -1));
    EXPECT_THAT(taken, ElementsAre(2, 1, 0, 0));
  });
}

}  // namespace
}  // namespace opwright::testing
