// The softmax family, against its formulas in double precision.
#include <algorithm>

#include "support/library.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kRows = 3;
constexpr uint32_t kPitch = 48;

// Of the first `columns` of each row of noise.
struct Exact {
  explicit Exact(uint32_t used, Numbers values = noise(kRows * kPitch))
      : columns(used), x(std::move(values)) {}

  double max(size_t row) const {
    return *std::max_element(x.begin() + row * kPitch, x.begin() + row * kPitch + columns);
  }
  double power(size_t row, size_t i) const {
    return i < columns ? std::exp(x[row * kPitch + i] - max(row)) : 0;
  }
  double sum(size_t row) const {
    return sum_of(columns, [&](size_t i) { return power(row, i); });
  }
  Numbers softmax() const {
    return matrix(kRows, kPitch, [&](size_t row, size_t i) { return power(row, i) / sum(row); });
  }
  Numbers maxima(size_t copies) const {
    return matrix(kRows, copies, [&](size_t row, size_t) { return max(row); });
  }
  Numbers sums(size_t copies) const {
    return matrix(kRows, copies, [&](size_t row, size_t) { return sum(row); });
  }

  uint32_t columns;
  Numbers x;
};

template <typename T, typename Statistic>
void check_softmax() {
  run([] {
    const Exact exact(41);
    const auto src = tile<T>(exact.x);
    const auto dst = tile<T>({}, 9);
    const auto sum = tile<Statistic>();
    const auto max = tile<Statistic>();
    const SoftMaxShapeInfo shape = {kRows, kPitch, kRows, 41};
    SoftMax<T>(dst, sum, max, src, tile<uint8_t>(), SoftMaxTiling(), shape);
    EXPECT_TRUE(is_near(dst, exact.softmax(), 1e-3));
    EXPECT_EQ(read(dst, 1, kRows * kPitch)[0], 9);
    EXPECT_TRUE(is_near(max, exact.maxima(32 / sizeof(Statistic))));
    EXPECT_TRUE(is_near(sum, exact.sums(32 / sizeof(Statistic))));

    SimpleSoftMax<T, true>(src, sum, max, src, SoftMaxTiling(), shape);
    EXPECT_TRUE(is_near(src, exact.softmax(), 1e-3, 2 * kTolerance<T>));
  });
}

TEST(Softmax, LeavesOutThePaddingAndGivesABlockOfEachStatistic) {
  check_softmax<float, float>();
  check_softmax<half, half>();
  check_softmax<half, float>();
}

TEST(Softmax, TakesItsShapeFromTheTensorOrElseFromTheHostsTiling) {
  optiling::SoftMaxTiling host;
  SoftMaxTilingFunc(ge::Shape({1, kRows, kPitch}), sizeof(float), 1024, host);
  SoftMaxTiling tiling;
  ASSERT_EQ(host.GetDataSize(), sizeof tiling);
  host.SaveToBuffer(&tiling, sizeof tiling);
  run([&] {
    auto src = tile<float>(Exact(kPitch).x);
    const auto dst = tile<float>();
    SoftMax(dst, src, tiling);
    EXPECT_TRUE(is_near(dst, Exact(kPitch).softmax(), 1e-3));

    const uint32_t padded[] = {kRows, kPitch};
    const uint32_t used[] = {kRows, 5};
    src.SetShapeInfo(ShapeInfo(2, padded, 2, used, DataFormat::ND));
    EXPECT_EQ(src[0].GetShapeInfo().originalShape[1], 5U);
    SoftMax(dst, src, tile<uint8_t>(), tiling);
    EXPECT_TRUE(is_near(dst, Exact(5).softmax(), 1e-3));
  });
}

TEST(Softmax, SurvivesLargeAndMaskedScores) {
  run([] {
    const auto x = tile<float>({1e30, -INFINITY, 1e30, -1e30});
    SoftMax(x, x, SoftMaxTiling(), {1, 8, 1, 4});
    EXPECT_THAT(read(x, 4), ElementsAre(0.5, 0, 0.5, 0));
  });
}

TEST(Softmax, ItsLogarithmIsNatural) {
  run([] {
    const Exact exact(kPitch);
    const auto x = tile<float>(exact.x);
    LogSoftMax(x, tile<float>(), tile<float>(), x, tile<uint8_t>(), LogSoftMaxTiling(),
               {kRows, kPitch, kRows, kPitch});
    Numbers expected = exact.softmax();
    for (double& value : expected) value = std::log(value);
    EXPECT_TRUE(is_near(x, expected));
  });
}

constexpr SoftmaxConfig kOnePerRow = {false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

// Each row goes in as tiles of 32 and 16 columns.
struct TwoTiles {
  Numbers part(size_t first, size_t width) const {
    return matrix(kRows, width,
                  [&](size_t row, size_t i) { return whole.x[row * kPitch + first + i]; });
  }

  // The first tile's results times each row's factor, beside the second's.
  LocalTensor<float> joined(size_t copies) const {
    return tile<float>(matrix(kRows, kPitch, [&](size_t row, size_t i) {
      return i < 32 ? left.GetValue(row * 32 + i) * factor.GetValue(row * copies + copies - 1)
                    : right.GetValue(row * 16 + i - 32);
    }));
  }

  Exact whole{kPitch};
  LocalTensor<float> left = tile<float>(part(0, 32));
  LocalTensor<float> right = tile<float>(part(32, 16));
  LocalTensor<float> sum = tile<float>();
  LocalTensor<float> max = tile<float>();
  LocalTensor<float> factor = tile<float>();
};

template <const SoftmaxConfig& kConfig>
void check_flash_v2(size_t copies) {
  run([&] {
    const TwoTiles t;
    const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc({kRows, 32, kRows, 32}, 4, 4, 1024);
    SoftmaxFlashV2<float, false, true, false, false, kConfig>(t.left, t.sum, t.max, t.left,
                                                              t.factor, t.sum, t.max, tiling);
    SoftmaxFlashV2<float, true, true, false, false, kConfig>(
        t.right, t.sum, t.max, t.right, t.factor, t.sum, t.max, tile<uint8_t>(), tiling,
        {kRows, 16, kRows, 16});
    EXPECT_TRUE(is_near(t.max, t.whole.maxima(copies)));
    EXPECT_TRUE(is_near(t.sum, t.whole.sums(copies)));
    const auto powers =
        matrix(kRows, kPitch, [&](size_t row, size_t i) { return t.whole.power(row, i); });
    EXPECT_TRUE(is_near(t.joined(copies), powers, 1e-3));
  });
}

TEST(SoftmaxFlashV2, TwoTilesMakeTheUnnormalisedWhole) {
  check_flash_v2<SOFTMAX_DEFAULT_CFG>(8);
  check_flash_v2<kOnePerRow>(1);
}

TEST(SoftmaxFlash, TwoTilesMakeTheWhole) {
  run([] {
    const TwoTiles t;
    SoftmaxFlash(t.left, t.sum, t.max, t.left, t.factor, t.sum, t.max, SoftMaxTiling(), false,
                 {kRows, 32, kRows, 32});
    SoftmaxFlash(t.right, t.sum, t.max, t.right, t.factor, t.sum, t.max, SoftMaxTiling(), true,
                 {kRows, 16, kRows, 16});
    EXPECT_TRUE(is_near(t.joined(8), t.whole.softmax(), 1e-3));
  });
}

TEST(SoftmaxGrad, GivesTheGradientOrOnlyItsDotProducts) {
  run([] {
    const Numbers y = Exact(kPitch).softmax();
    const Numbers dy = noise(y.size(), 2);
    const auto dot = [&](size_t row, size_t) {
      return sum_of(kPitch, [&](size_t i) { return y[row * kPitch + i] * dy[row * kPitch + i]; });
    };
    const SoftMaxShapeInfo shape = {kRows, kPitch, kRows, kPitch};
    const auto dst = tile<float>();
    SoftmaxGrad(dst, tile<float>(dy), tile<float>(y), SoftMaxTiling(), false, shape);
    EXPECT_TRUE(is_near(dst, matrix(kRows, kPitch, [&](size_t row, size_t i) {
                          return (dy[row * kPitch + i] - dot(row, 0)) * y[row * kPitch + i];
                        })));
    SoftmaxGradFront(dst, tile<float>(dy), tile<float>(y), SoftMaxTiling(), shape);
    EXPECT_TRUE(is_near(dst, matrix(kRows, 8, dot)));
  });
}

TEST(Softmax, ReadsATileWhoseCopyWasPutOff) {
  const Exact exact(kPitch);
  const DeviceArray<float> global(exact.x);
  run([&] {
    const auto x = tile<float>();
    DataCopy(x, global.tensor(), kRows * kPitch);
    SoftMax(x, x, SoftMaxTiling(), {kRows, kPitch, kRows, kPitch});
    EXPECT_TRUE(is_near(x, exact.softmax(), 1e-3));
  });
  EXPECT_EQ(global.values(), exact.x);
}

TEST(Softmax, NamesWhatIsWrongWithItsArguments) {
  const auto failure = [](uint32_t dst_address, SoftMaxShapeInfo shape) {
    return failure_of(
        [&] { SoftMax(raw_tile<float>(dst_address), raw_tile<float>(), SoftMaxTiling(), shape); });
  };
  EXPECT_THAT(failure(0, {}), HasSubstr("SoftMax: it has no shape"));
  EXPECT_THAT(failure(0, {2, 8, 2, 9}),
              AllOf(HasSubstr("SoftMax"), HasSubstr("hold 8 elements, but 9")));
  EXPECT_THAT(failure(0, {1U << 31, 1U << 31, 0, 0}), HasSubstr("the source overflows UB"));
  EXPECT_THAT(failure(32, {2, 16, 2, 16}), HasSubstr("address 32 would overwrite the source at 0"));
}

}  // namespace
}  // namespace opwright::testing
