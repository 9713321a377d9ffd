// Kernels that normalise one row. The output may be the input.
#pragma once

#include <cmath>

#include "firmware/kernels/fixed_functions.h"

namespace opwright::firmware {

template <typename T>
T ow_greatest(const T* row, int32_t length) {
  T most = row[0];
  for (int32_t i = 1; i < length; ++i) most = row[i] > most ? row[i] : most;
  return most;
}

// A table has exp(-distance from the greatest) in Q0, for the distances below `reach`. Beyond, it
// is zero.
struct ow_exp_row {
  int32_t length;
  int32_t reach;
};

// In Q12, and halved `shift` times if it would not fit.
inline ow_scale ow_exp_sum(const ow_exp_row* p, const int8_t* input, int32_t most,
                           const int32_t* table) {
  ow_scale result = {0, 0};
  uint64_t sum = 0;
  for (int32_t i = 0; i < p->length; ++i)
    if (most - input[i] < p->reach) sum += ((uint32_t)table[most - input[i]] + 2048) >> 12;
  for (; sum > INT32_MAX; sum >>= 1) ++result.shift;
  result.multiplier = (int32_t)sum;
  return result;
}

template <typename Output>
void ow_softmax_8(const ow_exp_row* p, const int8_t* input, const int32_t* table, Output* output) {
  const int32_t bits = 8 * (int32_t)sizeof(Output), half = (int32_t)1 << (bits - 1);
  const int8_t most = ow_greatest<int8_t>(input, p->length);
  const ow_scale sum = ow_exp_sum(p, input, most, table);
  const ow_scale inverse = ow_reciprocal(sum.multiplier, 12);
  const int32_t shift = 31 - bits - inverse.shift + sum.shift;
  for (int32_t i = 0; i < p->length; ++i) {
    int32_t share = 0;
    if (most - input[i] < p->reach && shift < 32)
      share = ow_round_shift(ow_high_product(inverse.multiplier, table[most - input[i]]), shift);
    output[i] = (Output)(share < 2 * half ? share - half : half - 1);
  }
}

struct ow_scaled_row {
  int32_t length;
  ow_scale scale;
};

// The tables hold exp(x) from -10 to 0, and 1 / (1 + x) from 0 to 1.
inline void ow_softmax_16(const ow_scaled_row* p, const int16_t* input, const int16_t* exps,
                          const int16_t* inverses, int16_t* output) {
  const int32_t most = ow_greatest<int16_t>(input, p->length);
  uint32_t sum = 0;
  for (int32_t i = 0; i < p->length; ++i) {
    const int32_t x = ow_rescale(input[i] - most, p->scale.multiplier, p->scale.shift);
    output[i] = ow_interpolate(exps, (int16_t)(ow_clamp(x, -65535, 0) + 32767));
    sum += (uint32_t)output[i];
  }
  const int32_t zeros = ow_leading_zeros(sum);
  const int32_t fraction = (int32_t)(((sum << (zeros - 1)) + (1 << 13)) >> 14) - (3 << 15);
  const int32_t inverse = ow_interpolate(inverses, (int16_t)ow_clamp(fraction, -32768, 32767));
  for (int32_t i = 0; i < p->length; ++i)
    output[i] = (int16_t)ow_clamp(ow_round_shift(output[i] * inverse, 31 - zeros), 0, 32767);
}

struct ow_real_row {
  int32_t length;
  float beta;
};

inline void ow_softmax_real(const ow_real_row* p, const float* input, float* output) {
  const float most = ow_greatest<float>(input, p->length);
  float sum = 0;
  for (int32_t i = 0; i < p->length; ++i) {
    output[i] = expf((input[i] - most) * p->beta);
    sum += output[i];
  }
  for (int32_t i = 0; i < p->length; ++i) output[i] /= sum;
}

// log(x) in Q5, for x >= 1 in Q12. With x = r 2^e and r near 2^(-1/4), a rational function of r
// gives the rest.
inline int32_t ow_fixed_log(int32_t x) {
  const int32_t root_of_half = 1518500250, middle = 1805811301, log_2 = 1488522236;
  const int32_t room = ow_leading_zeros((uint32_t)x) - 1;
  const int32_t other_room = ow_leading_zeros((uint32_t)ow_high_product(x, root_of_half)) - 1;
  const int32_t r1 = ow_saturating_shift(ow_high_product(x << room, root_of_half), 1);
  const int32_t r2 = ow_saturating_shift(x, other_room);
  const int32_t r = r1 < r2 ? r1 : r2;
  const int32_t quarters = other_room > room ? 45 - 4 * room : 47 - 4 * other_room;
  const int32_t mean = (int32_t)(((uint32_t)r + (uint32_t)middle + 1) / 2);
  const int32_t d = 2 * (r - middle), d2 = ow_high_product(d, d);
  const int32_t above = ow_high_product(d, r) + ow_high_product(ow_high_product(d, d2), 117049297);
  const int32_t below = ow_high_product(mean, 1057819769 + d + ow_high_product(d2, 127690142)) +
                        ow_high_product(d, 638450708);
  const int32_t inverse = ow_saturating_shift(ow_two_over_one_plus(below), 1);
  return 2 * (ow_high_product(quarters * (1 << 23), log_2) +
              ow_high_product(ow_round_shift(above, 6), inverse));
}

struct ow_log_row {
  ow_exp_row row;
  int32_t radius;  // the greatest distance that fits Q5
  ow_scale to_q5;
  ow_scale from_q5;
};

inline void ow_log_softmax_8(const ow_log_row* p, const int8_t* input, const int32_t* table,
                             int8_t* output) {
  const int32_t log_2 = 46516320;
  const int8_t most = ow_greatest<int8_t>(input, p->row.length);
  const ow_scale sum = ow_exp_sum(&p->row, input, most, table);
  const int32_t log_sum = ow_fixed_log(sum.multiplier) + sum.shift * log_2;
  const int32_t limit = ow_rescale((int32_t)((uint32_t)log_sum + 0x80000000u),
                                   p->from_q5.multiplier, p->from_q5.shift);
  for (int32_t i = 0; i < p->row.length; ++i) {
    const int32_t x = input[i] - most;
    int32_t steps = -255;
    if (x > limit && x >= -p->radius)
      steps = ow_round_shift(ow_rescale(x, p->to_q5.multiplier, p->to_q5.shift) - log_sum, 22);
    output[i] = (int8_t)(ow_clamp(steps, -255, 0) + 127);
  }
}

inline void ow_log_softmax_real(const ow_real_row* p, const float* input, float* output) {
  const float most = ow_greatest<float>(input, p->length);
  float sum = 0;
  for (int32_t i = 0; i < p->length; ++i) sum += expf(input[i] - most);
  const float log_sum = logf(sum);
  for (int32_t i = 0; i < p->length; ++i) output[i] = input[i] - most - log_sum;
}

struct ow_norm_row {
  int32_t length;
  int32_t zero_point;
};

inline void ow_normalise_8(const ow_norm_row* p, const int8_t* input, int8_t* output) {
  int32_t sum = 0;
  for (int32_t i = 0; i < p->length; ++i)
    sum += (input[i] - p->zero_point) * (input[i] - p->zero_point);
  const ow_scale inverse = ow_inverse_sqrt(sum);
  for (int32_t i = 0; i < p->length; ++i)
    output[i] = (int8_t)ow_clamp(
        ow_rescale(input[i] - p->zero_point, inverse.multiplier, inverse.shift + 7), -128, 127);
}

inline void ow_normalise_real(const ow_norm_row* p, const float* input, float* output) {
  float sum = 0;
  for (int32_t i = 0; i < p->length; ++i) sum += input[i] * input[i];
  const float norm = sum < 1e-12f ? 1e-6f : sqrtf(sum);
  for (int32_t i = 0; i < p->length; ++i) output[i] = input[i] / norm;
}

}  // namespace opwright::firmware
