// Holds our own exp and ln to the C library's, in double precision, on every target.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "opwright/isa/elements.h"
#include "simd/routines.h"

namespace opwright::simd {
namespace {

class Accuracy : public ::testing::TestWithParam<std::string> {
 protected:
  static void expect_within_two_units(ow_op op, double (*exact)(double)) {
    std::vector<float> inputs = {0.0F,   -0.0F,  1,   INFINITY, -INFINITY, NAN,
                                 88.72F, 88.73F, 200, -103.9F,  -200,      1e-45F};
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 9973)
      inputs.push_back(isa::real_value(OW_FLOAT32, bits));
    std::vector<float> outputs(inputs.size());
    routines_for(GetParam())
        .map[op][OW_FLOAT32][kScalar](outputs.data(), inputs.data(), nullptr, inputs.size());

    for (size_t i = 0; i < inputs.size(); ++i) {
      const double expected = exact(inputs[i]);
      const auto rounded = static_cast<float>(expected);
      if (std::isnan(expected)) {
        ASSERT_TRUE(std::isnan(outputs[i])) << inputs[i];
      } else if (std::isinf(rounded) || expected == 0) {
        ASSERT_EQ(outputs[i], rounded) << inputs[i];
      } else {
        const double unit = std::nextafter(std::abs(rounded), INFINITY) - std::abs(rounded);
        ASSERT_NEAR(outputs[i], expected, 2 * unit) << inputs[i];
      }
    }
  }
};

TEST_P(Accuracy, Exp) {
  expect_within_two_units(OW_OP_EXP, [](double x) { return std::exp(x); });
}

TEST_P(Accuracy, Ln) {
  expect_within_two_units(OW_OP_LN, [](double x) { return std::log(x); });
}

TEST_P(Accuracy, EveryHalfSurvivesATripThroughFloat) {
  const Routines& table = routines_for(GetParam());
  std::vector<uint16_t> halves(65536);
  for (size_t i = 0; i < halves.size(); ++i) halves[i] = static_cast<uint16_t>(i);
  std::vector<float> floats(halves.size());
  table.convert[OW_FLOAT32][OW_FLOAT16][OW_ROUND_NONE](floats.data(), halves.data(), nullptr,
                                                       halves.size());
  table.convert[OW_FLOAT16][OW_FLOAT32][OW_ROUND_NONE](halves.data(), floats.data(), nullptr,
                                                       halves.size());
  for (size_t i = 0; i < halves.size(); ++i) {
    const float expected = isa::real_value(OW_FLOAT16, i);
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(floats[i])
                                     : floats[i] == expected && halves[i] == i)
        << i;
  }
}

TEST_P(Accuracy, AStreamingCopyTakesAnyAlignment) {
  const Routines& table = routines_for(GetParam());
  std::vector<unsigned char> src(700);
  for (size_t i = 0; i < src.size(); ++i) src[i] = static_cast<unsigned char>(i % 251 + 1);
  for (size_t offset = 0; offset < 70; ++offset) {
    std::vector<unsigned char> dst(800);
    std::vector<unsigned char> expected(800);
    const size_t bytes = offset * 37 % 699;
    std::copy_n(&src[1], bytes, &expected[offset]);
    table.stream(&dst[offset], &src[1], bytes, {});
    table.stream_fence();
    ASSERT_EQ(dst, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Accuracy, ::testing::ValuesIn(supported_targets()),
                         [](const auto& test) { return test.param; });

TEST(Routines, AnUnknownTargetIsRefused) { EXPECT_THROW(routines_for("mmx"), Error); }

}  // namespace
}  // namespace opwright::simd
