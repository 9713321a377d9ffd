// Functions of one number, on all of a tensor.
#pragma once

#include "firmware/kernels/fixed_functions.h"
#include "firmware/kernels/requantisation.h"

namespace opwright::firmware {

inline float ow_real_neg(float x) { return -x; }
inline float ow_real_square(float x) { return x * x; }
inline float ow_real_rsqrt(float x) { return 1 / sqrtf(x); }
inline float ow_real_sign(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
inline float ow_real_relu(float x) { return x < 0 ? 0 : x; }
inline float ow_real_relu6(float x) { return x < 0 ? 0 : x > 6 ? 6 : x; }
inline float ow_real_relu_0_to_1(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }
inline float ow_real_relu_n1_to_1(float x) { return x < -1 ? -1 : x > 1 ? 1 : x; }
inline float ow_real_elu(float x) { return x < 0 ? expm1f(x) : x; }
inline float ow_real_sigmoid(float x) { return 1 / (1 + expf(-x)); }
inline float ow_real_silu(float x) { return x * ow_real_sigmoid(x); }
inline float ow_real_softplus(float x) { return ow_real_relu(x) + log1pf(expf(-fabsf(x))); }
inline float ow_real_hard_swish(float x) { return x * ow_real_relu6(x + 3) / 6; }
inline float ow_real_gelu(float x) { return x / 2 * erfcf(x * -0.70710678f); }

inline float ow_real_gelu_by_tanh(float x) {
  return x * ow_real_sigmoid(1.59576912f * (x + 0.044715f * x * x * x));
}

inline int64_t ow_whole_neg(int64_t x) { return (int64_t)(0 - (uint64_t)x); }
inline int64_t ow_whole_abs(int64_t x) { return x < 0 ? ow_whole_neg(x) : x; }
inline int32_t ow_not(uint8_t x) { return !x; }

template <typename T, auto Function>
void ow_map(const ow_length* length, const T* input, T* output) {
  for (int32_t i = 0, count = length->count; i < count; ++i) output[i] = (T)Function(input[i]);
}

// The table has a byte for each byte.
inline void ow_look_up(const ow_length* length, const uint8_t* input, const uint8_t* table,
                       uint8_t* output) {
  for (int32_t left = length->count; left > 0; --left) *output++ = table[*input++];
}

inline void ow_look_between(const ow_length* length, const int16_t* input, const int16_t* table,
                            int16_t* output) {
  for (int32_t left = length->count; left > 0; --left) *output++ = ow_interpolate(table, *input++);
}

struct ow_limits {
  int32_t count;
  int32_t least;
  int32_t most;
};

template <typename T>
void ow_limit(const ow_limits* limits, const T* input, T* output) {
  const ow_limits p = *limits;
  for (int32_t i = 0; i < p.count; ++i) output[i] = (T)ow_clamp(input[i], p.least, p.most);
}

// Two straight lines that meet at zero.
struct ow_kink {
  ow_requantisation above;
  ow_scale below;
  int32_t below_sign;
};

template <typename T>
void ow_bend(const ow_kink* kink, const T* input, T* output) {
  const ow_kink p = *kink;
  for (int32_t i = 0; i < p.above.count; ++i) {
    const int32_t x = input[i] - p.above.zero_point;
    if (x >= 0) {
      output[i] = (T)ow_conclude(&p.above.outcome, x);
    } else {
      const int32_t steps = ow_rescale(x, p.below.multiplier, p.below.shift);
      output[i] = (T)ow_place(&p.above.outcome, p.below_sign * steps);
    }
  }
}

// The root is taken with 20 more bits. What is not positive gives the largest number.
template <typename T>
void ow_rsqrt(const ow_requantisation* p, const T* input, T* output) {
  for (int32_t i = 0; i < p->count; ++i) {
    const int32_t x = input[i] - p->zero_point;
    const ow_scale root = ow_inverse_sqrt(x);
    output[i] =
        (T)(x > 0 ? ow_conclude(&p->outcome, ow_rescale(1, root.multiplier, root.shift + 20))
                  : ow_place(&p->outcome, INT32_MAX));
  }
}

// How an input comes to the steps that ow_logistic_16 and ow_tanh_16 take.
struct ow_curve {
  int32_t count;
  int32_t multiplier;
  int32_t right_shift;
};

template <auto Function>
void ow_follow_curve(const ow_curve* curve, const int16_t* input, int16_t* output) {
  const ow_curve p = *curve;
  const int32_t half = ((int32_t)1 << p.right_shift) >> 1;
  for (int32_t i = 0; i < p.count; ++i)
    output[i] = Function((input[i] * p.multiplier + half) >> p.right_shift);
}

}  // namespace opwright::firmware
