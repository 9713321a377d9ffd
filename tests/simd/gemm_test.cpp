// Holds the GEMM to its reference on every target, for every type and layout.
#include "simd/gemm.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "isa/fractal.h"
#include "simd/routines.h"
#include "support/random.h"

namespace opwright::simd {
namespace {

using isa::Byte;
using testing::Random;

// Has no spare byte, so that a sanitizer sees any access beyond it.
struct Owned {
  Owned(ow_type type, ow_axis rows, ow_axis columns, size_t height, size_t width)
      : bytes(height * width == 0 ? 0
                                  : isa::divide_up((isa::farthest_along(rows, height) +
                                                    isa::farthest_along(columns, width) + 1) *
                                                       isa::bit_width(type),
                                                   8)),
        matrix{bytes.data(), type, rows, columns} {}

  std::vector<Byte> bytes;
  isa::Matrix matrix;
};

class Gemm : public ::testing::TestWithParam<std::string> {
 protected:
  const GemmKernels& kernels() const { return routines_for(GetParam()).gemm; }

  // Without a fused operation, only exact products round as the reference's do.
  uint64_t element(ow_type type) {
    if (!isa::is_real(type)) return random_.bits();
    const float value = static_cast<float>(random_.below(1 << 20)) * 0x1p-17F - 4;
    return isa::real_bits(type, kernels().fuses ? value : static_cast<float>(half(value)));
  }

  Owned factor(ow_type type, size_t rows, size_t columns) {
    const bool turns = random_.one_in(2);
    if (turns) std::swap(rows, columns);
    const uint32_t bits = random_.pick({0U, 0U, 3U, 4U, 5U});
    ow_axis down = isa::strided(bits == 0 ? columns + random_.below(9) : 1U << bits);
    ow_axis across = {bits == 0 ? 1 : (rows + 3) << bits, 1, bits, 0};
    if (random_.one_in(12)) {
      down = isa::strided(2 * columns);
      across = isa::strided(2);
    }
    if (random_.one_in(4)) across.first = random_.below(20);
    Owned owned(type, down, across, rows, columns);
    for (size_t i = 0; i < rows * columns; ++i)
      owned.matrix.store(i / columns, i % columns, element(type));
    if (turns) owned.matrix = owned.matrix.transposed();
    return owned;
  }

  void expect_as_reference(ow_type type, size_t m, size_t n, size_t k) {
    const Owned a = factor(type, m, k);
    const Owned b = factor(type, k, n);
    const ow_type sum_type = isa::sum_type(type);
    const bool is_nz = random_.one_in(2);
    Owned sums(sum_type, isa::strided(is_nz ? 16 : n + 3),
               is_nz ? ow_axis{16 * (m + 1), 1, 4, 0} : isa::strided(1), m, n);
    for (size_t bit = 0; bit < 8 * sums.bytes.size(); bit += 32)
      isa::store_bits(sums.bytes.data(), bit, 32, element(sum_type));
    std::vector<uint32_t> bias(n);
    for (uint32_t& bits : bias) bits = static_cast<uint32_t>(element(sum_type));

    isa::Product product = {
        a.matrix,         b.matrix, sums.matrix, m, n, k, random_.one_in(2) ? bias.data() : nullptr,
        random_.one_in(3)};
    std::vector<Byte> expected = sums.bytes;
    gemm(kernels(), product, *scratch_);
    product.sums.data = expected.data();
    isa::multiply(product);
    ASSERT_TRUE(sums.bytes == expected) << isa::type_name(type) << ' ' << m << 'x' << n << 'x' << k;
  }

  Random random_;
  std::unique_ptr<GemmScratch> scratch_ = std::make_unique<GemmScratch>();
};

TEST_P(Gemm, MatchesTheReferenceBitForBit) {
  for (const ow_type type : {OW_FLOAT32, OW_FLOAT16, OW_BFLOAT16, OW_INT8, OW_UINT8, OW_INT4}) {
    for (int round = 0; round < 20; ++round)
      expect_as_reference(type, 1 + random_.below(20), 1 + random_.below(80), random_.below(40));
    expect_as_reference(type, 2 * kGemmBlockRows + 7, 17, 18);
    expect_as_reference(type, 3, kGemmBlockColumns + 33, 17);
    expect_as_reference(type, 7, 9, 2 * kGemmDepth + 5);
  }
}

TEST_P(Gemm, IntegerSumsStayExactBeyondFloat) {
  constexpr size_t kTerms = 4099;
  const std::vector<uint8_t> factors(kTerms, 255);
  const auto row = isa::Matrix::row_major(factors.data(), OW_UINT8, kTerms);
  uint32_t sum = 0;
  gemm(kernels(), {row, row.transposed(), isa::Matrix::row_major(&sum, OW_INT32, 1), 1, 1, kTerms},
       *scratch_);
  EXPECT_EQ(sum, kTerms * 255 * 255);
}

TEST_P(Gemm, AnInfinityStaysInItsRow) {
  const float a[] = {INFINITY, 1, 2, 3};
  const float b[] = {1, 0, 1, 1};
  float c[4] = {};
  const auto matrix = [](const float* data) { return isa::Matrix::row_major(data, OW_FLOAT32, 2); };
  gemm(kernels(), {matrix(a), matrix(b), matrix(c), 2, 2, 2}, *scratch_);
  EXPECT_EQ(c[0], INFINITY);
  EXPECT_TRUE(std::isnan(c[1]));
  EXPECT_EQ(c[2], 5);
  EXPECT_EQ(c[3], 3);
}

TEST_P(Gemm, TransposesAFractal) {
  const isa::Transposer fast = kernels().transpose_fractal;
  uint16_t plain[256];
  uint16_t turned[256] = {};
  for (uint16_t i = 0; i < 256; ++i) plain[i] = i * 251;
  (fast != nullptr ? fast : isa::transposer_for(16))(reinterpret_cast<Byte*>(turned),
                                                     reinterpret_cast<const Byte*>(plain));
  for (size_t i = 0; i < 256; ++i) ASSERT_EQ(turned[i], plain[i % 16 * 16 + i / 16]) << i;
}

INSTANTIATE_TEST_SUITE_P(EachTarget, Gemm, ::testing::ValuesIn(supported_targets()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace opwright::simd
