// Functions that the C library lacks, or has only with shared state.
#pragma once

#include <stdint.h>

namespace opwright::isa {

// -2 sqrt(2 / pi), and that times 0.044715: the tanh form of GELU, as a sigmoid.
inline constexpr float kGeluLinear = -1.59576912F;
inline constexpr float kGeluCubic = -0.0713548163F;
// Makes a swish resemble GELU.
inline constexpr float kSigmoidGeluBeta = 1.702F;

inline float gelu(float x) {
  return x / (1 + __builtin_expf(x * (x * x * kGeluCubic + kGeluLinear)));
}

inline float swish(float x, float beta) { return x / (1 + __builtin_expf(-beta * x)); }

// GELU with a clipped parabola in place of erf.
inline float parabolic_gelu(float x) {
  const float gap = __builtin_fminf(__builtin_fabsf(0.7071F * x), 1.769F) - 1.769F;
  return x * (__builtin_copysignf(0.5F - 0.1444F * gap * gap, x) + 0.5F);
}

inline constexpr double kPi = 3.14159265358979323846;
// From here on, the asymptotic series below are good to far more than float's precision.
inline constexpr double kAsymptoticStart = 16;

inline double log_gamma(double x) {
  if (x == 1 || x == 2) return 0;
  if (__builtin_isinf(x) != 0) return __builtin_inf();
  if (x < 0) {
    const double sine = __builtin_sin(kPi * (x - __builtin_rint(x)));
    return __builtin_log(kPi / __builtin_fabs(sine)) - log_gamma(1 - x);
  }
  double product = 1;
  while (x < kAsymptoticStart) product *= x++;
  const double s = 1 / (x * x);
  const double series = (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s / 1680))) / x;
  return (x - 0.5) * __builtin_log(x) - x + __builtin_log(2 * kPi) / 2 + series -
         __builtin_log(product);
}

inline double digamma(double x) {
  if (x < 0) {
    const double fraction = x - __builtin_rint(x);
    if (fraction == 0) return __builtin_nan("");
    return digamma(1 - x) - kPi / __builtin_tan(kPi * fraction);
  }
  double steps = 0;
  while (x < kAsymptoticStart) steps += 1 / x++;
  const double s = 1 / (x * x);
  const double series = s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s / 240)));
  return __builtin_log(x) - 0.5 / x - series - steps;
}

// It wraps. A negative exponent gives the quotient's whole part, and zero for a base of zero.
inline int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1;
  auto factor = static_cast<uint64_t>(base);
  for (auto left = static_cast<uint64_t>(exponent); left != 0; left /= 2, factor *= factor) {
    if (left % 2 != 0) result *= factor;
  }
  return static_cast<int64_t>(result);
}

}  // namespace opwright::isa
