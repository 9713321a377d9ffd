// Arithmetic on two quantised operands, a row at a time.
#pragma once

#include "firmware/kernels/arithmetic.h"
#include "firmware/kernels/fixed_functions.h"
#include "firmware/kernels/requantisation.h"

namespace opwright::firmware {

// How an operand gets the scale that it shares with the other one. The factor is below 1.
struct ow_operand {
  int32_t zero_point;
  int32_t left_shift;
  int32_t multiplier;
  int32_t right_shift;
};

inline int32_t ow_align(const ow_operand* operand, int32_t x) {
  const int32_t fine = (int32_t)((uint32_t)(x - operand->zero_point) << operand->left_shift);
  const int32_t high = (int32_t)(((int64_t)fine * operand->multiplier + (1 << 30)) >> 31);
  return ow_round_shift(high, operand->right_shift);
}

inline int32_t ow_wrapping_product(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a * (uint32_t)b);
}

struct ow_aligned_pairs {
  ow_pairs row;
  ow_operand a;
  ow_operand b;
  ow_outcome outcome;
};

inline int32_t ow_plus(int32_t a, int32_t b) { return a + b; }
inline int32_t ow_minus(int32_t a, int32_t b) { return a - b; }
inline int32_t ow_squared_minus(int32_t a, int32_t b) { return ow_wrapping_product(a - b, a - b); }

template <typename T, auto Function>
void ow_zip_aligned(const ow_aligned_pairs* pairs, const T* a, const T* b, T* output) {
  const ow_aligned_pairs p = *pairs;
  for (int32_t left = p.row.count; left > 0; --left, a += p.row.a_step, b += p.row.b_step)
    *output++ = (T)ow_conclude(&p.outcome, Function(ow_align(&p.a, *a), ow_align(&p.b, *b)));
}

struct ow_aligned_comparison {
  ow_comparison comparison;
  ow_operand a;
  ow_operand b;
};

template <typename T>
void ow_compare_aligned(const ow_aligned_comparison* p, const T* a, const T* b, uint8_t* output) {
  const ow_pairs row = p->comparison.row;
  for (int32_t i = 0; i < row.count; ++i, a += row.a_step, b += row.b_step)
    output[i] = ow_answer<int32_t>(&p->comparison, ow_align(&p->a, *a), ow_align(&p->b, *b));
}

struct ow_factors {
  ow_pairs row;
  int32_t a_zero_point;
  int32_t b_zero_point;
  ow_outcome outcome;
};

inline int32_t ow_quantised_product(const ow_outcome* outcome, int32_t a, int32_t b) {
  return ow_conclude(outcome, ow_wrapping_product(a, b));
}

// A zero divisor saturates.
inline int32_t ow_quantised_quotient(const ow_outcome* outcome, int32_t a, int32_t b) {
  if (a == 0 || b == 0) return ow_place(outcome, a > 0 ? INT32_MAX : a < 0 ? INT32_MIN : 0);
  if (b < 0) a = -a;
  const ow_scale inverse = ow_reciprocal(b < 0 ? -b : b, 31);
  const int32_t headroom = ow_leading_zeros((uint32_t)(a < 0 ? ~a : a)) - 1;
  const int32_t quotient = ow_rescale(a, inverse.multiplier, headroom);
  const int32_t high = ow_high_product(quotient, outcome->scale.multiplier);
  const int32_t bits = headroom - inverse.shift - outcome->scale.shift;
  if (bits < 0) return ow_place(outcome, ow_saturating_shift(high, -bits));
  return ow_place(outcome, bits > 31 ? 0 : ow_round_shift(high, bits));
}

template <typename T, auto Function>
void ow_zip_factors(const ow_factors* factors, const T* a, const T* b, T* output) {
  const ow_factors p = *factors;
  for (int32_t left = p.row.count; left > 0; --left, a += p.row.a_step, b += p.row.b_step)
    *output++ = (T)Function(&p.outcome, *a - p.a_zero_point, *b - p.b_zero_point);
}

struct ow_slopes {
  ow_factors below;
  ow_outcome above;
};

template <typename T, typename Slope>
void ow_prelu(const ow_slopes* slopes, const T* input, const Slope* slope, T* output) {
  const ow_factors p = slopes->below;
  for (int32_t i = 0; i < p.row.count; ++i, input += p.row.a_step, slope += p.row.b_step) {
    const int32_t x = *input - p.a_zero_point;
    output[i] = (T)(x >= 0 ? ow_conclude(&slopes->above, x)
                           : ow_quantised_product(&p.outcome, x, *slope - p.b_zero_point));
  }
}

// Sums of many terms of one scale are kept in steps that are 2^left_shift times finer.
struct ow_terms {
  int32_t count;
  int32_t zero_point;
  int32_t left_shift;
};

inline int32_t ow_add_term(const ow_terms* terms, int32_t sum, int32_t x) {
  return (int32_t)((uint32_t)sum + ((uint32_t)(x - terms->zero_point) << terms->left_shift));
}

template <typename T>
void ow_add_terms(const ow_terms* terms, const T* input, int32_t* sums) {
  for (int32_t i = 0; i < terms->count; ++i) sums[i] = ow_add_term(terms, sums[i], input[i]);
}

}  // namespace opwright::firmware
