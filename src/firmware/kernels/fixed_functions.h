// Functions in fixed point, rounded as TFLite Micro's reference kernels round them. Qn means a
// 32-bit number with n bits before the point; Q0's one is INT32_MAX.
#pragma once

#include "firmware/kernels/fixed_point.h"

namespace opwright::firmware {

inline int32_t ow_leading_zeros(uint32_t value) {
  int32_t zeros = 32;
  for (int32_t bits = 16; bits > 0; bits /= 2) {
    if (value >> bits == 0) continue;
    value >>= bits;
    zeros -= bits;
  }
  return zeros - (int32_t)value;
}

// Multiplication by 2^bits, which saturates.
inline int32_t ow_saturating_shift(int32_t value, int32_t bits) {
  const int32_t most = INT32_MAX >> bits;
  if (value > most) return INT32_MAX;
  return value < -most ? INT32_MIN : (int32_t)((uint32_t)value << bits);
}

// In Q0, for k from -2 to 4: exp(-2^k).
inline constexpr int32_t ow_exp_factors[7] = {1672461947, 1302514674, 790015084, 290630308,
                                              39332535,   720401,     242};

// exp(x) in Q0, for x <= 0 in Q<whole_bits>, with whole_bits from 1 to 5.
inline int32_t ow_exp_negative(int32_t x, int32_t whole_bits) {
  const int32_t exp_of_middle = 1895147668;
  const int32_t third = 715827883;
  const int32_t quarter = (int32_t)1 << (29 - whole_bits);
  if (x == 0) return INT32_MAX;
  // A Taylor series around -1/8 covers the last quarter, and factors cover the whole quarters.
  const int32_t rest = (x & (quarter - 1)) - quarter;
  const int32_t d = rest * ((int32_t)1 << whole_bits) + (1 << 28);
  const int32_t d2 = ow_high_product(d, d);
  const int32_t upper = ow_round_shift(ow_high_product(d2, d2), 2) + ow_high_product(d2, d);
  const int32_t series = d + ow_round_shift(ow_high_product(upper, third) + d2, 1);
  int32_t result = exp_of_middle + ow_high_product(exp_of_middle, series);
  for (int32_t k = 0, quarters = (rest - x) >> (29 - whole_bits); quarters != 0; ++k) {
    if (quarters & 1) result = ow_high_product(result, ow_exp_factors[k]);
    quarters >>= 1;
  }
  return result;
}

// 2 / (1 + x) in Q2, for x >= 0 in Q0, by Newton's method from 48/17 - 32/17 (1 + x) / 2.
inline int32_t ow_two_over_one_plus(int32_t x) {
  const int32_t half = (x >> 1) + (1 << 30);
  int32_t guess = 1515870810 + ow_high_product(half, -1010580540);
  for (int32_t i = 0; i < 3; ++i) {
    const int32_t error = (1 << 29) - ow_high_product(half, guess);
    guess += ow_saturating_shift(ow_high_product(guess, error), 2);
  }
  return guess;
}

// 1 / x, for x > 0 in Q<whole_bits>. The shift is minus the bits that x has beyond 1.
inline ow_scale ow_reciprocal(int32_t x, int32_t whole_bits) {
  const int32_t zeros = ow_leading_zeros((uint32_t)x);
  const int32_t fraction = (int32_t)(((uint32_t)x << (zeros & 31)) & INT32_MAX);
  const ow_scale result = {ow_saturating_shift(ow_two_over_one_plus(fraction), 1),
                           zeros - whole_bits};
  return result;
}

// 1 / sqrt(x), for a whole x. The shift is not positive. Zero counts as one.
inline ow_scale ow_inverse_sqrt(int32_t x) {
  ow_scale result = {INT32_MAX, 0};
  if (x <= 1) return result;
  result.shift = -11;
  for (; x >= 1 << 29; x /= 4) --result.shift;
  for (; x < 1 << 27; x *= 4) ++result.shift;
  // Newton's method, in Q3.
  const int32_t half = ow_round_shift(x >> 1, 1);
  int32_t guess = 1 << 28;
  for (int32_t i = 0; i < 5; ++i) {
    const int32_t cube =
        ow_saturating_shift(ow_high_product(ow_high_product(guess, guess), guess), 6);
    guess = ow_saturating_shift(ow_high_product(3 << 27, guess) - ow_high_product(half, cube), 3);
  }
  result.multiplier = ow_high_product(guess, 1518500250);
  if (result.shift > 0) {
    result.multiplier = (int32_t)((uint32_t)result.multiplier << result.shift);
    result.shift = 0;
  }
  return result;
}

// From Q4 to Q0.
inline int32_t ow_fixed_tanh(int32_t x) {
  if (x == 0) return 0;
  const int32_t ratio = ow_two_over_one_plus(ow_exp_negative(x < 0 ? x : -x, 5)) - (1 << 29);
  return x < 0 ? -ow_saturating_shift(ratio, 2) : ow_saturating_shift(ratio, 2);
}

// From Q4 to Q0.
inline int32_t ow_fixed_logistic(int32_t x) {
  if (x == 0) return 1 << 30;
  const int32_t upper =
      ow_saturating_shift(ow_two_over_one_plus(ow_exp_negative(x < 0 ? x : -x, 4)), 1);
  return x < 0 ? INT32_MAX - upper : upper;
}

// 65536 / (1 + exp(-i / 24)). TFLite's figures are tuned for interpolation, and follow no formula.
inline constexpr uint16_t ow_logistic_samples[256] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794,
    41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443,
    48964, 49475, 49975, 50464, 50942, 51409, 51865, 52311, 52745, 53169, 53581, 53983, 54374,
    54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544,
    58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279,
    61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990,
    63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030,
    64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652,
    64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900, 64926, 64950, 64974, 64997, 65019,
    65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234,
    65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433,
    65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476,
    65479, 65481, 65483, 65485, 65488, 65489, 65491, 65493, 65495, 65497, 65498, 65500, 65501,
    65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516,
    65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529,
    65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532,
    65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65534, 65534,
    65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

// The samples at position / 2^bits, times 2^bits. The position lies below 255 * 2^bits.
inline int32_t ow_logistic_between(uint32_t position, int32_t bits) {
  const uint16_t* sample = ow_logistic_samples + (position >> bits);
  const int32_t fraction = (int32_t)(position & (((uint32_t)1 << bits) - 1));
  return ((int32_t)sample[0] << bits) + fraction * (sample[1] - sample[0]);
}

// These two take x in steps of 1 / (3 * 4096), and give steps of 2^-15.
inline int16_t ow_logistic_16(int32_t x) {
  const uint32_t size = x < 0 ? 0u - (uint32_t)x : (uint32_t)x;
  const int32_t upper = size >= 255u << 9 ? 0x7fff << 10 : ow_logistic_between(size, 9);
  return (int16_t)((x < 0 ? (1 << 25) - upper + 511 : upper + 512) >> 10);
}

inline int16_t ow_tanh_16(int32_t x) {
  const uint32_t size = x < 0 ? 0u - (uint32_t)x : (uint32_t)x;
  const int32_t upper =
      (size >= 255u << 8 ? 0xffff << 8 : ow_logistic_between(size, 8)) - (1 << 23);
  return (int16_t)((x < 0 ? 127 - upper : upper + 128) >> 8);
}

// Between the 513 samples that interpolation_table() gives.
inline int16_t ow_interpolate(const int16_t* table, int16_t x) {
  const int16_t* sample = table + 256 + (x >> 7);
  const int16_t slope = (int16_t)(sample[1] - sample[0]);
  return (int16_t)(sample[0] + ((slope * (x & 127) + 64) >> 7));
}

}  // namespace opwright::firmware
