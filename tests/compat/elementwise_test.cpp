#include <cmath>

#include "support/kernel.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

// Gives `call` a destination and two sources, which start {-4, 9, 16} and {2, 3, -8}.
template <typename T, typename Call>
Numbers first_three(Call call) {
  const auto dst = tile<T>({}, 1, 128);
  call(dst, tile<T>({-4, 9, 16}, 0, 128), tile<T>({2, 3, -8}, 0, 128));
  EXPECT_EQ(read(dst, 1, 3)[0], 1) << "it wrote past its last lane";
  return read(dst, 3);
}

constexpr uint64_t kThreeBits[2] = {0b111, 0};

// Tries the three forms of a call. The arguments before the mask may use d, a and b.
#define EXPECT_FORMS(T, expected, Name, ...)                                                       \
  EXPECT_EQ(first_three<T>([](auto d, auto a, [[maybe_unused]] auto b) { Name(__VA_ARGS__, 3); }), \
            Numbers expected);                                                                     \
  EXPECT_EQ(first_three<T>(                                                                        \
                [](auto d, auto a, [[maybe_unused]] auto b) { Name(__VA_ARGS__, 3, 1, {}); }),     \
            Numbers expected);                                                                     \
  EXPECT_EQ(first_three<T>([](auto d, auto a, [[maybe_unused]] auto b) {                           \
              Name(__VA_ARGS__, kThreeBits, 1, {});                                                \
            }),                                                                                    \
            Numbers expected)

TEST(Elementwise, TwoTensors) {
  run([] {
    EXPECT_FORMS(int16_t, ({-2, 12, 8}), Add, d, a, b);
    EXPECT_FORMS(int32_t, ({-6, 6, 24}), Sub, d, a, b);
    EXPECT_FORMS(half, ({-8, 27, -128}), Mul, d, a, b);
    EXPECT_FORMS(float, ({-2, 3, -2}), Div, d, a, b);
    EXPECT_FORMS(float, ({2, 9, 16}), Max, d, a, b);
    EXPECT_FORMS(int32_t, ({-4, 3, -8}), Min, d, a, b);
    EXPECT_FORMS(int16_t, ({0, 1, 16}), And, d, a, b);
    EXPECT_FORMS(int16_t, ({-2, 11, -8}), Or, d, a, b);
    EXPECT_FORMS(half, ({0, 12, 8}), AddRelu, d, a, b);
    EXPECT_FORMS(int16_t, ({0, 6, 24}), SubRelu, d, a, b);
    EXPECT_FORMS(float, ({-7, 28, -127}), MulAddDst, d, a, b);
    EXPECT_FORMS(float, ({-2, 12, 8}), FusedMulAdd, d, a, b);
    EXPECT_FORMS(half, ({0, 12, 8}), FusedMulAddRelu, d, a, b);
  });
}

TEST(Elementwise, ATensorAndANumber) {
  run([] {
    EXPECT_FORMS(half, ({-3.5, 9.5, 16.5}), Adds, d, a, 0.5);
    EXPECT_FORMS(int32_t, ({12, -27, -48}), Muls, d, a, -3);
    EXPECT_FORMS(int16_t, ({5, 9, 16}), Maxs, d, a, 5);
    EXPECT_FORMS(float, ({-4, 5, 5}), Mins, d, a, 5);
    EXPECT_FORMS(float, ({-1, 9, 16}), LeakyRelu, d, a, 0.25);
    EXPECT_FORMS(half, ({-7, 19, 33}), Axpy, d, a, 2);
    EXPECT_FORMS(int16_t, ({-16, 36, 64}), ShiftLeft, d, a, 2);
    EXPECT_FORMS(int32_t, ({-1, 1, 2}), ShiftRight, d, a, 3);
  });
}

TEST(Elementwise, OneTensor) {
  run([] {
    EXPECT_FORMS(int16_t, ({4, 9, 16}), Abs, d, a);
    EXPECT_FORMS(int32_t, ({0, 9, 16}), Relu, d, a);
    EXPECT_FORMS(int16_t, ({3, -10, -17}), Not, d, a);
    EXPECT_FORMS(float, ({-0.25, 1.0F / 9, 0.0625}), Reciprocal, d, a);
    const auto x = tile<float>({4, 0.25, 1});
    const auto y = tile<float>();
    Sqrt(y, x, 3);
    EXPECT_THAT(read(y, 3), ElementsAre(2, 0.5, 1));
    Rsqrt(y, x, 3);
    EXPECT_THAT(read(y, 3), ElementsAre(0.5, 2, 1));
    Exp(y, x, 3);
    Ln(y[8], y, 3);
    EXPECT_FLOAT_EQ(y.GetValue(0), std::exp(4.0F));
    EXPECT_FLOAT_EQ(y.GetValue(8), 4);
  });
}

TEST(Elementwise, NaNAndInfinityFollowIeee) {
  run([] {
    const auto x = tile<half>({NAN, 0, 60000, -INFINITY});
    const auto y = tile<half>();
    const auto is_nan = ::testing::IsNan();
    Exp(y, x, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, 1, INFINITY, 0));
    Ln(y, x, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, -INFINITY, 11, is_nan));
    Add(y, x, x, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, 0, INFINITY, -INFINITY));
    Div(y, x, x, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, is_nan, 1, is_nan));
    Mins(y, x, 1, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, 0, 1, -INFINITY));
    Relu(y, x, 4);
    EXPECT_THAT(read(y, 4), ElementsAre(is_nan, 0, 60000, 0));
  });
}

TEST(Elementwise, StridesCountBlocks) {
  run([] {
    const auto dst = tile<float>({}, -1);
    // Lane 8 is the first of a repeat's second block.
    const uint64_t lanes[2] = {1 | 1 << 8, 0};
    Add(dst, tile<float>(sequence(512)), tile<float>(sequence(512, 0, 1000)), lanes, 2,
        {2, 3, 0, 5, 1, 4});
    Numbers expected(64, -1);
    expected[0] = 0;
    expected[16] = 24;
    expected[40] = 8 + 32000;
    expected[56] = 32 + 32000;
    EXPECT_EQ(read(dst, 64), expected);
  });
}

TEST(Elementwise, TheSecondMaskWordCoversLanesFrom64) {
  run([] {
    const auto dst = tile<half>();
    const uint64_t lanes[2] = {0, uint64_t{1} << 63 | 1};
    Duplicate(dst, 7, lanes, 1, 1, 8);
    Numbers expected(130);
    expected[64] = expected[127] = 7;
    EXPECT_EQ(read(dst, 130), expected);
  });
}

TEST(Elementwise, TheMaskPersistsAndCounterModeIgnoresRepeats) {
  run([] {
    const auto x = tile<float>();
    const auto increment = [&] { Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 1, {}); };
    Adds(x, x, 1, 2, 1, {});
    increment();
    EXPECT_THAT(read(x, 3), ElementsAre(2, 2, 0));

    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(150);
    increment();
    EXPECT_THAT(read(x, 2, 149), ElementsAre(1, 0));
    Adds(x, x, 1, 300, 0, {});
    EXPECT_THAT(read(x, 2, 299), ElementsAre(1, 0));

    SetMaskNorm();
    ResetMask();
    increment();
    EXPECT_THAT(read(x, 2, 63), ElementsAre(3, 2));
  });
}

TEST(Elementwise, ACountMayPass255Repeats) {
  run([] {
    const auto x = tile<float>({}, 1, 20008);
    Muls(x, x, 3, 20001);
    EXPECT_THAT(read(x, 2, 20000), ElementsAre(3, 1));
  });
}

TEST(Elementwise, HalfAccumulatesIntoFloat) {
  run([] {
    const auto sums = tile<float>({}, 0.5);
    const auto x = tile<half>({}, 1000);
    MulAddDst(sums, x, x, 100);
    Axpy(sums, x, 2, 64, 2, {1, 1, 8, 4});
    EXPECT_THAT(read(sums, 2, 99), ElementsAre(1002000.5, 2000.5));
  });
}

TEST(Elementwise, ShiftsKnowSignsAndRounding) {
  run([] {
    const auto unsigned_values = tile<uint16_t>({0x8000});
    ShiftRight(unsigned_values, unsigned_values, 15, 1);
    EXPECT_EQ(unsigned_values.GetValue(0), 1);
    const auto values = tile<int32_t>({17, -17, 19});
    ShiftRight(values, values, 2, 3, 1, {}, true);
    EXPECT_THAT(read(values, 3), ElementsAre(4, -4, 5));
  });
}

TEST(Elementwise, OperatorsCoverTheWholeDestination) {
  run([] {
    const auto a = tile<float>(sequence(64), 0, 64);
    const auto b = tile<float>({}, 2, 64);
    const auto product = tile<float>({}, 0, 64);
    product = a * b;
    EXPECT_EQ(read(product, 64), sequence(64, 0, 2));

    const auto from_two = tile<uint8_t>();
    const auto up_to_two = tile<uint8_t>();
    from_two = a >= b;
    up_to_two = a <= b;
    And(from_two, from_two, up_to_two, 8);
    EXPECT_THAT(read(from_two, 2), ElementsAre(0b100, 0));
  });
}

TEST(Elementwise, Sequences) {
  run([] {
    const auto indices = tile<int32_t>();
    CreateVecIndex(indices, -2, 130);
    EXPECT_EQ(read(indices, 130), sequence(130, -2));
    const auto steps = tile<half>();
    ArithProgression(steps, 1, 0.5, 200);
    EXPECT_EQ(read(steps, 200), sequence(200, 1, 0.5));
  });
}

TEST(Functions, AgreeWithTheCLibrary) {
  run([] {
    const Numbers inputs = {-2.5, -0.75, 0, 0.5, 1.5, 100.25};
    const auto x = tile<float>(inputs, 0, 8);
    const auto y = tile<float>({}, 0, 8);
    const auto scratch = tile<uint8_t>();
    const auto expect = [&](double (*function)(double)) {
      for (size_t i = 0; i < inputs.size(); ++i)
        EXPECT_FLOAT_EQ(y.GetValue(i), function(inputs[i])) << inputs[i];
    };
    Sin(y, x), expect(std::sin);
    Cos(y, x, 6), expect(std::cos);
    Tan(y, x, scratch), expect(std::tan);
    Atan(y, x, scratch, 6), expect(std::atan);
    Tanh(y, x), expect(std::tanh);
    Erf(y, x), expect(std::erf);
    Floor(y, x), expect(std::floor);
    Ceil(y, x), expect(std::ceil);
    Round(y, x), expect(std::nearbyint);
    Trunc(y, x), expect(std::trunc);
    Sigmoid(y, x), expect([](double v) { return 1 / (1 + std::exp(-v)); });
    Sign(y, x), expect([](double v) { return v == 0 ? 0 : v / std::abs(v); });
    Power(y, x, 2.0F, 6), expect([](double v) { return v * v; });
    Fmod(y, x, tile<float>({}, 2), 6), expect([](double v) { return std::fmod(v, 2); });
    ClampMin(y, x, 0.0F, 6), expect([](double v) { return std::fmax(v, 0); });
    ClampMax(y, x, scratch, 1.0F, 6), expect([](double v) { return std::fmin(v, 1); });
  });
}

template <typename To, typename From>
Numbers cast(const Numbers& values, RoundMode mode) {
  const auto dst = tile<To>({}, 0, 64);
  Cast(dst, tile<From>(values, 0, 64), mode, values.size());
  return read(dst, values.size());
}

TEST(Cast, RoundsInEachMode) {
  run([] {
    const Numbers values = {0.5, 1.5, 2.5, -0.5, -2.5, 1.25};
    EXPECT_THAT((cast<int32_t, float>(values, RoundMode::CAST_RINT)),
                ElementsAre(0, 2, 2, 0, -2, 1));
    EXPECT_THAT((cast<int8_t, half>(values, RoundMode::CAST_ROUND)),
                ElementsAre(1, 2, 3, -1, -3, 1));
    EXPECT_THAT((cast<int64_t, float>(values, RoundMode::CAST_FLOOR)),
                ElementsAre(0, 1, 2, -1, -3, 1));
    EXPECT_THAT((cast<int32_t, bfloat16_t>(values, RoundMode::CAST_CEIL)),
                ElementsAre(1, 2, 3, 0, -2, 2));
    EXPECT_THAT((cast<float, float>(values, RoundMode::CAST_TRUNC)),
                ElementsAre(0, 1, 2, 0, -2, 1));
    EXPECT_THAT((cast<half, float>({2048.5, 2050.5, 2052}, RoundMode::CAST_ODD)),
                ElementsAre(2050, 2050, 2052));
    EXPECT_THAT((cast<bfloat16_t, float>({257, 259}, RoundMode::CAST_RINT)), ElementsAre(256, 260));
  });
}

TEST(Cast, SaturatesIntegers) {
  run([] {
    EXPECT_THAT((cast<uint8_t, half>({-3, 300, NAN}, RoundMode::CAST_NONE)),
                ElementsAre(0, 255, 0));
    EXPECT_THAT((cast<int16_t, int32_t>({-40000, 40000}, RoundMode::CAST_NONE)),
                ElementsAre(-32768, 32767));
  });
}

TEST(Cast, PacksTwoInt4InAByteAndScalesInt32) {
  run([] {
    const auto bytes = tile<uint8_t>();
    const auto halves = tile<half>({1, -2, 100, -100});
    Cast(bytes.ReinterpretCast<int4b_t>(), halves, RoundMode::CAST_RINT, 4);
    EXPECT_THAT(read(bytes, 3), ElementsAre(0xE1, 0x87, 0));
    Cast(halves, bytes.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 4);
    EXPECT_THAT(read(halves, 4), ElementsAre(1, -2, 7, -8));
    SetDeqScale(0.25);
    EXPECT_THAT((cast<half, int32_t>({100000, -6}, RoundMode::CAST_NONE)),
                ElementsAre(24992, -1.5));
  });
}

TEST(Cast, TheWiderTypeFillsARepeat) {
  run([] {
    const auto dst = tile<float>({}, -1);
    Cast(dst, tile<half>(sequence(512)), RoundMode::CAST_NONE, 64, 2, {1, 1, 8, 8});
    EXPECT_THAT(read(dst, 2, 63), ElementsAre(63, 128));
    EXPECT_THAT(read(dst, 2, 127), ElementsAre(191, -1));
  });
}

TEST(Scalars, Helpers) {
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-1.5F)), -2);
  EXPECT_EQ(ToFloat(ToBfloat16(257)), 256);
  EXPECT_EQ(AlignUp(33, 32), 64);
  EXPECT_EQ(DivCeil(UINT32_MAX, 2), 1U << 31);
  EXPECT_EQ(ScalarGetSFFValue<1>(0b1000), 3);
  EXPECT_EQ(Std::max(2, 3.5), 3.5);
}

TEST(CompareAndSelect, UseOneBitForEachElementLowestFirst) {
  run([] {
    const auto x = tile<float>(sequence(128));
    const auto bits = tile<uint8_t>();
    CompareScalar(bits, x, 66, CMPMODE::GE, 128);
    EXPECT_THAT(read(bits, 3, 7), ElementsAre(0, 0b11111100, 255));

    const auto dst = tile<float>();
    Select(dst, bits, x, -1, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128);
    EXPECT_THAT(read(dst, 3, 64), ElementsAre(-1, -1, 66));

    Compare(bits, tile<float>({1, NAN, 3}), tile<float>({1, NAN, 4}), CMPMODE::NE, 64, 1, {});
    EXPECT_EQ(bits.GetValue(0), 0b110);
    Select(dst, bits, x, tile<float>({}, -2), SELMODE::VSEL_CMPMASK_SPR, 64, 2, {});
    EXPECT_THAT(read(dst, 4, 64), ElementsAre(-2, 65, 66, -2));
    Select(dst, bits, x, tile<float>({}, -3), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64, 2, {});
    EXPECT_THAT(read(dst, 4, 64), ElementsAre(-3, -3, 66, 67));
  });
}

TEST(CompareAndSelect, WorkThroughTheCompareRegister) {
  run([] {
    const auto a = tile<half>({1, 5, 2});
    const auto b = tile<half>({}, 3);
    const auto bits = tile<uint8_t>();
    Compare(a, b, CMPMODE::GT, 128, {});
    GetCmpMask(bits);
    EXPECT_EQ(bits.GetValue(0), 0b010);
    Select<half, SELMODE::VSEL_CMPMASK_SPR>(a, a, b, 1, {});
    EXPECT_THAT(read(a, 3), ElementsAre(3, 5, 3));
  });
}

}  // namespace
}  // namespace opwright::testing
