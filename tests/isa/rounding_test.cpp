// The expected values come from a table of every number of a format, and from the C library.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "opwright/isa/convert.h"
#include "support/random.h"

namespace opwright::isa {
namespace {

constexpr ow_rounding kModes[] = {OW_ROUND_NEAREST_EVEN, OW_ROUND_DOWN,    OW_ROUND_UP,
                                  OW_ROUND_NEAREST_AWAY, OW_ROUND_TO_ZERO, OW_ROUND_TO_ODD};

// Indexed by bits. The last entry stands where infinity is, at the next power of two.
std::vector<double> positive_numbers(int exponent_bits, int fraction_bits) {
  const int bias = (1 << (exponent_bits - 1)) - 1;
  std::vector<double> numbers;
  for (int bits = 0; bits <= ((1 << exponent_bits) - 1) << fraction_bits; ++bits) {
    const int field = bits >> fraction_bits;
    const double fraction = std::ldexp(bits % (1 << fraction_bits), -fraction_bits);
    numbers.push_back(field == 0 ? std::ldexp(fraction, 1 - bias)
                                 : std::ldexp(1 + fraction, field - bias));
  }
  return numbers;
}

uint64_t round_by_search(const std::vector<double>& numbers, double value, ow_rounding mode) {
  const double size = std::abs(value);
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const uint64_t below =
      std::upper_bound(numbers.begin(), numbers.end() - 1, size) - numbers.begin() - 1;
  if (numbers[below] == size) return sign | below;
  const double middle = (numbers[below] + numbers[below + 1]) / 2;
  bool goes_up = mode == (sign != 0 ? OW_ROUND_DOWN : OW_ROUND_UP);
  if (mode == OW_ROUND_NEAREST_EVEN) goes_up = size > middle || (size == middle && below % 2 == 1);
  if (mode == OW_ROUND_NEAREST_AWAY) goes_up = size >= middle;
  if (mode == OW_ROUND_TO_ODD) goes_up = below % 2 == 0;
  return sign | (below + (goes_up ? 1 : 0));
}

void expect_every_boundary_rounds_right(ow_type type, const std::vector<double>& numbers) {
  for (size_t bits = 0; bits + 1 < numbers.size(); ++bits) {
    ASSERT_EQ(real_value(type, bits), numbers[bits]);
    const auto middle = static_cast<float>((numbers[bits] + numbers[bits + 1]) / 2);
    const auto exactly = static_cast<float>(numbers[bits]);
    for (const float value : {exactly, middle, -middle, std::nextafter(middle, 0.0F),
                              -std::nextafter(middle, INFINITY), 3e38F}) {
      for (const ow_rounding mode : kModes) {
        ASSERT_EQ(convert(type, OW_FLOAT32, mode, bit_cast<uint32_t>(value)),
                  round_by_search(numbers, value, mode))
            << value << " in mode " << mode;
      }
    }
  }
}

TEST(Rounding, FloatToHalfInEveryMode) {
  expect_every_boundary_rounds_right(OW_FLOAT16, positive_numbers(5, 10));
}

TEST(Rounding, FloatToBFloat16InEveryMode) {
  expect_every_boundary_rounds_right(OW_BFLOAT16, positive_numbers(8, 7));
}

TEST(Rounding, FloatToIntegerFollowsTheCLibraryAndSaturates) {
  testing::Random random;
  for (int trial = 0; trial < 50000; ++trial) {
    const uint64_t bits = random.element(OW_FLOAT32);
    const double value = real_value(OW_FLOAT32, bits);
    const double wholes[] = {std::nearbyint(value), std::floor(value), std::ceil(value),
                             std::round(value), std::trunc(value)};
    for (size_t mode = 0; mode < std::size(wholes); ++mode) {
      const double expected =
          std::isnan(value) ? 0 : std::clamp<double>(wholes[mode], INT32_MIN, INT32_MAX);
      ASSERT_EQ(integer_value(OW_INT32, convert(OW_INT32, OW_FLOAT32, kModes[mode], bits)),
                expected)
          << value;
      if (std::isnan(value)) continue;
      ASSERT_EQ(convert(OW_FLOAT32, OW_FLOAT32, kModes[mode], bits),
                real_bits(OW_FLOAT32, static_cast<float>(wholes[mode])));
    }
  }
}

TEST(Rounding, Int64ToFloatRoundsOnce) {
  testing::Random random;
  for (int trial = 0; trial < 50000; ++trial) {
    const int64_t value = static_cast<int64_t>(random.bits()) >> random.below(64);
    const auto in = [&](ow_rounding mode) {
      return real_value(OW_FLOAT32, convert(OW_FLOAT32, OW_INT64, mode, value));
    };
    ASSERT_EQ(in(OW_ROUND_NEAREST_EVEN), static_cast<float>(value));
    ASSERT_LE(static_cast<long double>(in(OW_ROUND_DOWN)), static_cast<long double>(value));
    ASSERT_GE(static_cast<long double>(in(OW_ROUND_UP)), static_cast<long double>(value));
    ASSERT_LE(in(OW_ROUND_UP), std::nextafter(in(OW_ROUND_DOWN), INFINITY));
  }
}

TEST(Rounding, Int64SaturatesAtItsEnds) {
  const auto from = [](float value) {
    return static_cast<int64_t>(
        convert(OW_INT64, OW_FLOAT32, OW_ROUND_TO_ZERO, bit_cast<uint32_t>(value)));
  };
  EXPECT_EQ(from(0x1p63F), INT64_MAX);
  EXPECT_EQ(from(-0x1p63F), INT64_MIN);
  EXPECT_EQ(from(0x1p62F), int64_t{1} << 62);
  EXPECT_EQ(from(-INFINITY), INT64_MIN);
}

TEST(ShortFloat, HasLimitsAndTheUsualOperators) {
  using Half = std::numeric_limits<half>;
  EXPECT_TRUE(Half::max() == 65504 && Half::lowest() == -65504 && Half::min() == 0x1p-14F);
  EXPECT_TRUE(Half::epsilon() == 0x1p-10F && std::isinf(Half::infinity()) &&
              Half::max_exponent == 16);
  EXPECT_EQ(std::numeric_limits<bfloat16>::max(), 0x1.fep127F);
  half value = -2.75;
  EXPECT_EQ(abs(value++), 2.75F);
  EXPECT_EQ(static_cast<float>(*static_cast<volatile half*>(&value)), -1.75F);
}

TEST(ShortFloat, ActsAsANumber) {
  constexpr half kOne = 1;
  static_assert(kOne.bits == 0x3C00 && sizeof(half) == 2 && std::is_trivial_v<half>);
  EXPECT_EQ(half(2048) + kOne, 2048);                   // rounded to half
  EXPECT_EQ(half(2048) + 1.0F, 2049);                   // as float
  EXPECT_EQ(half(1 + 0x1p-11 + 0x1p-40).bits, 0x3C01);  // no rounding through float
  EXPECT_EQ(-bfloat16(half(0.5F)) * bfloat16(4), -2);
  EXPECT_TRUE(std::isinf(half(70000)));
  EXPECT_TRUE(std::isnan(bfloat16(bit_cast<float>(0x7F800001U))));
}

}  // namespace
}  // namespace opwright::isa
