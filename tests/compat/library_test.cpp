// The high-level library beside softmax, against its formulas in double precision.
#include "support/library.h"

#include <algorithm>
#include <numeric>

namespace opwright::testing {
namespace {

using namespace AscendC;

const platform_ascendc::PlatformAscendC& platform() {
  return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

// Four rows of 32, of which 27 are used.
struct Batch {
  double at(size_t row, size_t i) const { return x[row * 32 + i]; }
  double mean(size_t row) const {
    return sum_of(27, [&](size_t i) { return at(row, i); }) / 27;
  }
  double squares(size_t row, double center) const {
    return sum_of(27, [&](size_t i) { return std::pow(at(row, i) - center, 2); }) / 27;
  }
  Numbers means() const {
    return matrix(4, 1, [&](size_t row, size_t) { return mean(row); });
  }
  Numbers variances() const {
    return matrix(4, 1, [&](size_t row, size_t) { return squares(row, mean(row)); });
  }
  Numbers normalized(bool centers, double beta_weight) const {
    return matrix(4, 32, [&](size_t row, size_t i) {
      const double center = centers ? mean(row) : 0;
      const double standard = (at(row, i) - center) / std::sqrt(squares(row, center) + 0.25);
      return i < 27 ? standard * gamma[i] + beta_weight * beta[i] : 0;
    });
  }

  Numbers x = noise(128);
  Numbers gamma = noise(32, 2);
  Numbers beta = noise(32, 3);
};

template <typename T>
void check_row_normalisations() {
  RmsNormTiling rms;
  ASSERT_TRUE(
      GetRmsNormTilingInfo(ge::Shape({2, 2, 32}), ge::Shape({2, 2, 27}), 256, sizeof(T), rms));
  optiling::LayerNormTiling layer;
  GetLayerNormNDTilingInfo(ge::Shape({2, 2, 32, 27}), 256, sizeof(T), false, layer);
  run([&] {
    const Batch batch;
    const auto x = tile<T>(batch.x);
    const auto dst = tile<T>();
    const auto mean = tile<T>();
    const auto variance = tile<T>();
    RmsNorm<T>(dst, x, tile<T>(batch.gamma), tile<uint8_t>(), 0.25, rms);
    EXPECT_TRUE(is_near(dst, batch.normalized(false, 0)));
    LayerNorm<T, true>(x, mean, variance, x, tile<T>(batch.gamma), tile<T>(batch.beta), 0.25,
                       layer.opwright_plain());
    EXPECT_TRUE(is_near(x, batch.normalized(true, 1)));
    EXPECT_TRUE(is_near(mean, batch.means()));
    EXPECT_TRUE(is_near(variance, batch.variances()));
  });
}

TEST(Normalization, OfRowsWithPadding) {
  check_row_normalisations<float>();
  check_row_normalisations<half>();
}

constexpr LayerNormConfig kWithoutBeta = {true, false, false};

TEST(Normalization, WithTheInverseDeviationAndWiderWeights) {
  run([] {
    const Batch batch;
    const auto x = tile<half>(batch.x);
    const auto gamma = tile<float>(batch.gamma);
    const auto dst = tile<half>();
    const auto mean = tile<float>();
    const auto inverse = tile<float>();
    LayerNorm<float, half, false, kWithoutBeta>(dst, mean, inverse, x, gamma, {}, 0.25F,
                                                {4, 27, 32}, LayerNormSeparateTiling());
    EXPECT_TRUE(is_near(dst, batch.normalized(true, 0)));
    Numbers inverses = batch.variances();
    for (double& value : inverses) value = 1 / std::sqrt(value + 0.25);
    EXPECT_TRUE(is_near(inverse, inverses));

    Normalize(dst, inverse, mean, tile<float>(batch.variances()), x, gamma, tile<float>(batch.beta),
              0.25F, {4, 27, 32});
    EXPECT_TRUE(is_near(dst, batch.normalized(true, 1)));
  });
}

TEST(Normalization, OfGroupsOfChannels) {
  GroupNormTiling tiling;
  GetGroupNormNDTilingInfo(ge::Shape({1, 4, 3, 9}), 256, sizeof(float), false, 2, tiling);
  run([&] {
    const Batch batch;
    const auto x = tile<float>(batch.x);
    GroupNorm(x, tile<float>(), tile<float>(), x, tile<float>(batch.gamma), tile<float>(batch.beta),
              0.25F, tiling);
    EXPECT_TRUE(is_near(x, matrix(4, 32, [&](size_t row, size_t i) {
                          const double mean = (batch.mean(row) + batch.mean(row ^ 1)) / 2;
                          const double variance =
                              (batch.squares(row, mean) + batch.squares(row ^ 1, mean)) / 2;
                          const double standard =
                              (batch.at(row, i) - mean) / std::sqrt(variance + 0.25);
                          return i < 27 ? standard * batch.gamma[row] + batch.beta[row] : 0;
                        })));
  });
  GetGroupNormNDTilingInfo(ge::Shape({1, 4, 3, 9}), 256, sizeof(float), false, 3, tiling);
  EXPECT_THAT(failure_of([&] {
                const auto x = raw_tile<float>();
                GroupNorm(x, x, x, x, x, x, 0.25F, tiling);
              }),
              HasSubstr("GroupNorm: 4 channels do not make 3 equal groups"));
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

template <typename T>
void check_functions() {
  run([] {
    const Numbers inputs = noise(100);
    const auto src = tile<T>(inputs);
    const auto dst = tile<T>();
#define OW_EXPECT_FUNCTION(Name, formula)                       \
  Name(dst, src, 100);                                          \
  EXPECT_TRUE(is_near(dst, matrix(100, 1,                       \
                                  [&](size_t i, size_t) {       \
                                    const double x = inputs[i]; \
                                    return formula;             \
                                  })))                          \
      << #Name
    OW_EXPECT_FUNCTION(Asin, std::asin(x));
    OW_EXPECT_FUNCTION(Acos, std::acos(x));
    OW_EXPECT_FUNCTION(Sinh, std::sinh(x));
    OW_EXPECT_FUNCTION(Cosh, std::cosh(x));
    OW_EXPECT_FUNCTION(Asinh, std::asinh(x));
    OW_EXPECT_FUNCTION(Acosh, std::acosh(x));
    OW_EXPECT_FUNCTION(Atanh, std::atanh(x));
    OW_EXPECT_FUNCTION(Erfc, std::erfc(x));
    OW_EXPECT_FUNCTION(Log2, std::log2(x));
    OW_EXPECT_FUNCTION(Log10, std::log10(x));
    OW_EXPECT_FUNCTION(Frac, std::fmod(x, 1));
    OW_EXPECT_FUNCTION(Lgamma, std::lgamma(x));
    OW_EXPECT_FUNCTION(Gelu, gelu(x));
    OW_EXPECT_FUNCTION(FasterGelu, x * sigmoid(1.702 * x));
    OW_EXPECT_FUNCTION(Silu, x * sigmoid(x));
#undef OW_EXPECT_FUNCTION

    FasterGeluV2<T, true>(dst, src, tile<uint8_t>(), 100);
    const auto exact_gelu = [&](size_t i, size_t) {
      return inputs[i] * std::erfc(-inputs[i] / M_SQRT2) / 2;
    };
    EXPECT_TRUE(is_near(dst, matrix(100, 1, exact_gelu), 1, 0.02));
    Swish(dst, src, 100, 0.5);
    EXPECT_TRUE(is_near(
        dst, matrix(100, 1, [&](size_t i, size_t) { return inputs[i] * sigmoid(inputs[i] / 2); })));
    Exp<T, 15, false>(dst, src, tile<uint8_t>(), 100);
    EXPECT_TRUE(
        is_near(dst, matrix(100, 1, [&](size_t i, size_t) { return std::exp(inputs[i]); })));
  });
}

TEST(Functions, MatchTheirFormulas) {
  check_functions<float>();
  check_functions<half>();
}

TEST(Functions, DigammaHasItsKnownValuesAndPoles) {
  run([] {
    const double euler = 0.5772156649015329;
    const auto x = tile<float>({1, 2, 0.5, -0.5, 1000, 0, -3});
    Digamma(x, x, tile<uint8_t>(), 7);
    EXPECT_TRUE(is_near(x,
                        {-euler, 1 - euler, -euler - 2 * M_LN2, 2 - euler - 2 * M_LN2,
                         6.907255195648812, -INFINITY, NAN},
                        0));
  });
}

TEST(Functions, OfIntegers) {
  run([] {
    const auto dst = tile<int32_t>();
    Power(dst, tile<int32_t>({3, -2, 7, 2, -1, 0, 2}), tile<int32_t>({19, 5, 0, -1, -3, 0, 32}), 7);
    EXPECT_THAT(read(dst, 7), ElementsAre(1162261467, -32, 1, 0, -1, 1, 0));
    Power(dst, 3, tile<int32_t>({0, 1, 4}), tile<uint8_t>(), 3);
    EXPECT_THAT(read(dst, 3), ElementsAre(1, 3, 81));
    const auto bits = tile<int16_t>({0b1100, -1});
    Xor(bits, bits, tile<int16_t>({0b1010, 5}), tile<uint8_t>());
    EXPECT_THAT(read(bits, 2), ElementsAre(0b0110, -6));
  });
}

TEST(GatedUnits, ActivateTheirSecondSource) {
  run([] {
    const Numbers a = noise(1500);
    const Numbers b = noise(1500, 2);
    const auto gated = [&](auto activation) {
      return matrix(1500, 1, [&](size_t i, size_t) { return a[i] * activation(b[i]); });
    };
    const auto dst = tile<half>({}, 0, 1504);
    SwiGLU(dst, tile<half>(a, 0, 1504), tile<half>(b, 0, 1504), 1.3F);
    EXPECT_TRUE(is_near(dst, gated([](double x) { return x * sigmoid(1.3 * x); })));
    const auto wide = tile<float>(b, 0, 1504);
    GeGLU(wide, tile<float>(a, 0, 1504), wide, tile<uint8_t>(), 1500);
    EXPECT_TRUE(is_near(wide, gated(gelu)));
    const auto coarse = tile<bfloat16_t>(a, 0, 1504);
    ReGlu(coarse, coarse, tile<bfloat16_t>(b, 0, 1504), 1500);
    EXPECT_TRUE(is_near(coarse, gated([](double x) { return std::max(x, 0.0); })));
  });
}

TEST(Axis, ReductionsGoEitherWay) {
  run([] {
    using Pattern::Reduce::AR;
    using Pattern::Reduce::RA;
    const uint32_t shape[] = {2, 3};
    const auto padded = tile<float>({1, -2, 4, 9, 9, 9, 9, 9, 3, 0, 6}, 9);
    const auto dst = tile<float>({}, 7);
    ReduceSum<float, AR>(dst, padded, tile<uint8_t>(), shape, true);
    EXPECT_THAT(read(dst, 3), ElementsAre(3, 9, 7));
    ReduceSum<float, RA, true>(dst, tile<float>({1, 2, 3, 4, 5, 6}), shape, false);
    EXPECT_THAT(read(dst, 4), ElementsAre(5, 7, 9, 7));
    ReduceMax<float, RA>(dst, padded, shape, true);
    EXPECT_THAT(read(dst, 3), ElementsAre(3, 0, 6));
    ReduceMin<float, AR>(dst, padded, shape, true);
    EXPECT_THAT(read(dst, 2), ElementsAre(-2, 0));
    ReduceMean<float, RA>(dst, padded, shape, true);
    EXPECT_THAT(read(dst, 3), ElementsAre(2, -1, 5));
    ReduceProd<float, AR>(dst, padded, shape, true);
    EXPECT_THAT(read(dst, 2), ElementsAre(-8, 0));
    ReduceAll<float, AR>(dst, padded, shape, true);
    EXPECT_THAT(read(dst, 2), ElementsAre(1, 0));
    Mean(dst, padded, tile<uint8_t>(), {2, 8, 3});
    EXPECT_THAT(read(dst, 2), ElementsAre(1, 3));
    const auto truths = tile<uint8_t>({0, 0, 5, 0, 1, 1});
    ReduceAny<uint8_t, RA>(truths, truths, shape, false);
    EXPECT_THAT(read(truths, 3), ElementsAre(0, 1, 1));
  });
}

constexpr CumSumConfig kDownwards = {false, false, true};

TEST(Axis, RunningSumsGoEitherWay) {
  run([] {
    const auto src = tile<half>(sequence(48));
    const auto dst = tile<half>();
    const auto last = tile<half>();
    CumSum(dst, last, src, {3, 16});
    EXPECT_THAT(read(dst, 4, 14), ElementsAre(105, 120, 16, 33));
    CumSum<half, kDownwards>(src, last, src, tile<uint8_t>(), {3, 16});
    EXPECT_THAT(read(src, 2, 16), ElementsAre(16, 18));
    EXPECT_EQ(read(last, 16), sequence(16, 48, 3));
  });
}

TEST(TopK, GivesEachRowABlockAndBreaksTiesByPlace) {
  optiling::TopkTiling host;
  ASSERT_TRUE(TopKTilingFunc(platform(), 64, 2, 5, 2, false, TopKMode::TOPK_NORMAL, true, host));
  EXPECT_FALSE(TopKTilingFunc(platform(), 64, 2, 65, 2, false, TopKMode::TOPK_NORMAL, true, host));
  run([&] {
    Numbers x = noise(128);
    for (double& value : x) value = std::round(value);
    const auto values = tile<half>();
    const auto indices = tile<int32_t>();
    TopK(values, indices, tile<half>(x), {}, {}, 5, host.opwright_plain(), {2, 64, 50});
    for (uint32_t row = 0; row < 2; ++row) {
      const auto score = [&](double column) { return x[row * 64 + static_cast<size_t>(column)]; };
      Numbers order = sequence(50);
      std::stable_sort(order.begin(), order.end(),
                       [&](double a, double b) { return score(a) > score(b); });
      order.resize(5);
      EXPECT_EQ(read(indices, 5, row * 8), order);
      std::transform(order.begin(), order.end(), order.begin(), score);
      EXPECT_EQ(read(values, 5, row * 16), order);
    }
  });
}

TEST(TopK, OfTheSmallestWithIndicesAndFinishedRows) {
  run([] {
    const auto values = tile<float>();
    const auto indices = tile<int32_t>();
    TopK<float, true, true, false, TopKMode::TOPK_NSMALL>(
        values, indices, tile<float>(sequence(64, 64, -1)), tile<int32_t>(sequence(64, 100)),
        tile<bool>({1, 0}), tile<uint8_t>(), 2, TopkTiling(), {2, 32, 30}, false);
    EXPECT_THAT(read(values, 4), ElementsAre(35, 36, 3, 4));
    EXPECT_THAT(read(indices, 4), ElementsAre(30, 30, 161, 160));
  });
  EXPECT_THAT(
      failure_of([] {
        TopK(raw_tile<float>(), raw_tile<int32_t>(), raw_tile<float>(), {}, {}, 9, TopkTiling(),
             {1, 32, 8});
      }),
      AllOf(HasSubstr("TopK"), HasSubstr("k is 9, but must be from 1 to the row's length of 8")));
}

TEST(Pad, FillsTheSourcesPaddingOrGrowsTheRows) {
  run([] {
    PadTiling tiling;
    PadTilingFunc(ge::Shape({2, 8}), ge::Shape({2, 5}), 256, 4, tiling);
    const auto x = tile<float>(sequence(16));
    Pad(x, x, {1, 2, -7}, tiling);
    EXPECT_THAT(read(x, 11), ElementsAre(-7, 0, 1, 2, 3, 4, -7, -7, -7, 8, 9));

    PadTilingFunc(ge::Shape({2, 7}), ge::Shape({2, 7}), 256, 4, tiling);
    const auto dense = tile<int32_t>(sequence(14));
    Pad(dense, dense, {0, 1, 99}, tile<uint8_t>(), tiling);
    EXPECT_THAT(read(dense, 10, 6), ElementsAre(6, 99, 7, 8, 9, 10, 11, 12, 13, 99));
  });
}

TEST(UnPad, PacksTheRows) {
  UnPadTiling tiling;
  UnPadTilingFunc(ge::Shape({2, 16}), 256, 2, tiling);
  run([&] {
    const auto dst = tile<half>({}, -1);
    UnPad(dst, tile<half>(sequence(32)), {1, 12}, tiling);
    EXPECT_THAT(read(dst, 7), ElementsAre(1, 2, 3, 17, 18, 19, -1));
  });
  EXPECT_THAT(failure_of([&] {
                UnPad(raw_tile<half>(), raw_tile<half>(), {0, 16}, tiling);
              }),
              HasSubstr("UnPad: removing 0 and 16 elements leaves nothing of rows of 16"));
}

TEST(Masking, ByBytesTakesTheFirstSourceWhereTheMaskIsZero) {
  run([] {
    const auto src = tile<half>(sequence(32, 1));
    const auto dst = tile<half>();
    const auto mask =
        tile<uint8_t>(matrix(2, 32, [](size_t row, size_t i) { return i == row ? 2 : 0; }));
    SelectWithBytesMask(dst, src, half(-9), mask, tile<uint8_t>(), {2, 16, 32});
    EXPECT_THAT(read(dst, 2), ElementsAre(-9, 2));
    EXPECT_THAT(read(dst, 2, 16), ElementsAre(17, -9));
    SelectWithBytesMask(dst, half(-9), src, tile<int32_t>({0, 1 << 16}), tile<uint8_t>(),
                        {1, 16, 16});
    EXPECT_THAT(read(dst, 3), ElementsAre(-9, 2, -9));
  });
}

TEST(Masking, DropOutScalesWhatItKeeps) {
  run([] {
    const auto src = tile<float>(sequence(32, 1));
    const auto dst = tile<float>();
    DropOut(dst, src, tile<uint8_t>({1, 0, 1}), 0.5F, {1, 32, 32});
    EXPECT_THAT(read(dst, 4), ElementsAre(2, 0, 6, 0));
    DropOut(dst, src, tile<uint8_t>({0, 0x80, 0x02}), tile<uint8_t>(), 0.25F, {2, 16, 2});
    EXPECT_THAT(read(dst, 4, 14), ElementsAre(0, 64, 0, 72));
  });
  EXPECT_THAT(failure_of([] {
                DropOut(raw_tile<float>(), raw_tile<float>(), raw_tile<uint8_t>(), 0, {1, 8, 8});
              }),
              HasSubstr("DropOut: keepProb is 0.0"));
}

TEST(Quantization, RoundsToEvenAndSaturates) {
  run([] {
    const auto src = tile<half>({0.25, 0.75, 100, -100});
    const auto dst = tile<int8_t>({}, 7);
    AscendQuant(dst, src, 2.0F, 2.0F, 4);
    EXPECT_THAT(read(dst, 5), ElementsAre(2, 4, 127, -128, 7));
    AscendQuant(dst, src, tile<uint8_t>(), tile<half>({4, 1}), tile<half>({0, 10}), 2, 2, 4);
    EXPECT_THAT(read(dst, 4), ElementsAre(1, 11, 127, -90));
    AscendQuant(dst, src, tile<half>({8}, 0, 16), half(1));
    EXPECT_THAT(read(dst, 2), ElementsAre(3, 1));
  });
  EXPECT_THAT(failure_of([] {
                AscendQuant(raw_tile<int8_t>(), raw_tile<float>(), raw_tile<float>(), 0, 3, 8);
              }),
              HasSubstr("AscendQuant: 8 elements are no whole number of rows of 3"));
}

TEST(Quantization, DequantScalesEachColumn) {
  run([] {
    const auto src = tile<int32_t>(sequence(32, 1), 0, 32);
    const auto dst = tile<half>({}, -1);
    AscendDequant(dst, src, tile<float>({0.5, 2}), tile<uint8_t>(), {2, 8, 2});
    EXPECT_THAT(read(dst, 3), ElementsAre(0.5, 4, -1));
    EXPECT_THAT(read(dst, 2, 16), ElementsAre(4.5, 20));
    AscendDequant(dst, src, tile<uint64_t>({}, 0x40400000, 16));  // the bits of 3.0F
    EXPECT_EQ(read(dst, 32), sequence(32, 3, 3));
    AscendDequant(dst, src, 0.25F, {1, 32, 32});
    EXPECT_EQ(read(dst, 32), sequence(32, 0.25, 0.25));
  });
}

TEST(Quantization, AntiQuantOffsetsFirstByTensorChannelOrGroup) {
  run([] {
    const Numbers weights =
        matrix(4, 32, [](size_t row, size_t i) { return (row + i) % 16 - 8.0; });
    const auto src = tile<int8_t>(weights, 0, 128);
    const Numbers scales = sequence(64, 1, 0.25);
    const auto dst = tile<half>();
    const auto expected = [&](double offset, auto place) {
      return matrix(4, 32, [&](size_t row, size_t i) {
        return (weights[row * 32 + i] + offset) * scales[place(row, i)];
      });
    };
    AscendAntiQuant<int8_t, half, false>(dst, src, half(2), half(1.25), 4);
    EXPECT_EQ(read(dst, 128), expected(2, [](size_t, size_t) { return 1; }));
    AscendAntiQuant<int8_t, half, false>(dst, src, tile<half>({}, 3), tile<half>(scales, 0, 64),
                                         tile<uint8_t>(), 4);
    EXPECT_EQ(read(dst, 128), expected(3, [](size_t row, size_t i) { return row / 2 * 32 + i; }));
    AscendAntiQuant<int4b_t, half, true>(dst, tile<int4b_t>(weights, 0, 128), tile<half>(scales),
                                         32, {4, 2, 4, 2});
    EXPECT_EQ(read(dst, 128), expected(0, [](size_t row, size_t i) { return row * 2 + i / 16; }));
  });
}

TEST(TemporarySizes, AreWholeBlocksThatFitAnyBudget) {
  for (const ge::Shape& shape :
       {ge::Shape(), ge::Shape({3}), ge::Shape({-1, 8}), ge::Shape({1 << 20, 1 << 20})}) {
    uint32_t most = 0;
    uint32_t least = 0;
    GetSinMaxMinTmpSize(shape, 2, false, most, least);
    EXPECT_TRUE(least > 0 && least <= most && most <= 2048 && most % 32 == 0)
        << least << " " << most;
    EXPECT_EQ(GetGeluMaxTmpSize(shape, 2), most);
    EXPECT_EQ(GetSoftMaxFlashV2MinTmpSize(shape, 2, 4, true), least);
  }
  EXPECT_EQ(GetSortTmpSize(platform(), 40, 4), 512U);
}

}  // namespace
}  // namespace opwright::testing
