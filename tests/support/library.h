// Inputs and comparisons for the tests of the high-level library.
#pragma once

#include <cmath>
#include <random>

#include "support/kernel.h"
#include "tiling/tiling_api.h"

namespace opwright::testing {

// Multiples of 1/64 from -4 to 4, which half holds exactly. Each seed gives its own.
inline Numbers noise(size_t count, unsigned seed = 1) {
  std::mt19937 engine(seed);
  Numbers values(count);
  for (double& value : values) value = static_cast<double>(engine() % 513) / 64 - 4;
  return values;
}

// Several units in the last place.
template <typename T>
constexpr double kTolerance = std::is_same_v<T, float>  ? 2e-6
                              : std::is_same_v<T, half> ? 1e-3
                                                        : 8e-3;

// The tolerance is relative for values above `floor`.
template <typename T>
::testing::AssertionResult is_near(const AscendC::LocalTensor<T>& tensor, const Numbers& expected,
                                   double floor = 1, double tolerance = kTolerance<T>) {
  const Numbers actual = read(tensor, expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
    if (std::isfinite(expected[i]) &&
        std::abs(actual[i] - expected[i]) <= tolerance * std::max(floor, std::abs(expected[i]))) {
      continue;
    }
    return ::testing::AssertionFailure()
           << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return ::testing::AssertionSuccess();
}

// element(row, column) for each place of a matrix.
template <typename Element>
Numbers matrix(size_t rows, size_t columns, Element element) {
  Numbers values;
  for (size_t i = 0; i < rows * columns; ++i) values.push_back(element(i / columns, i % columns));
  return values;
}

template <typename Term>
double sum_of(size_t count, Term term) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace opwright::testing
