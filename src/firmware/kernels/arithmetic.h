// Arithmetic on plain numbers, a row at a time. Integers wrap.
#pragma once

#include <cmath>
#include <cstdint>

namespace opwright::firmware {

// An operand with the step 0 is one number for the whole row.
struct ow_pairs {
  int32_t count;
  int32_t a_step;
  int32_t b_step;
};

inline float ow_real_add(float a, float b) { return a + b; }
inline float ow_real_sub(float a, float b) { return a - b; }
inline float ow_real_mul(float a, float b) { return a * b; }
inline float ow_real_div(float a, float b) { return a / b; }
// A NaN wins.
inline float ow_real_max(float a, float b) { return a > b || a != a ? a : b; }
inline float ow_real_min(float a, float b) { return a < b || a != a ? a : b; }
inline float ow_real_squared_difference(float a, float b) { return (a - b) * (a - b); }
inline float ow_real_prelu(float x, float slope) { return x >= 0 ? x : x * slope; }

inline float ow_real_floor_mod(float a, float b) {
  const float rest = fmodf(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// A quotient that was rounded up to a whole number is found out by its remainder.
inline float ow_real_floor_div(float a, float b) {
  const float quotient = floorf(a / b);
  const float rest = fmaf(-quotient, b, a);
  return (b > 0 ? rest < 0 : rest > 0) ? quotient - 1 : quotient;
}

// Compilers narrow these to the type that they are used for.
inline int64_t ow_whole_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
inline int64_t ow_whole_sub(int64_t a, int64_t b) { return (int64_t)((uint64_t)a - (uint64_t)b); }
inline int64_t ow_whole_mul(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }
inline int64_t ow_whole_max(int64_t a, int64_t b) { return a > b ? a : b; }
inline int64_t ow_whole_min(int64_t a, int64_t b) { return a < b ? a : b; }
inline int64_t ow_broadcast_size(int64_t a, int64_t b) { return a == 1 ? b : a; }

inline int64_t ow_whole_squared_difference(int64_t a, int64_t b) {
  return ow_whole_mul(ow_whole_sub(a, b), ow_whole_sub(a, b));
}

// In all divisions of integers, a zero divisor gives zero.
template <typename T>
T ow_whole_div(T a, T b) {
  return b == 0 || b == -1 ? (T)ow_whole_mul(a, b) : a / b;
}

template <typename T>
T ow_whole_mod(T a, T b) {
  return b == 0 || b == -1 ? 0 : a % b;
}

template <typename T>
T ow_whole_floor_div(T a, T b) {
  const T rest = ow_whole_mod<T>(a, b);
  return ow_whole_div<T>(a, b) - (rest != 0 && (rest < 0) != (b < 0));
}

template <typename T>
T ow_whole_floor_mod(T a, T b) {
  const T rest = ow_whole_mod<T>(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline int32_t ow_both(uint8_t a, uint8_t b) { return a && b; }
inline int32_t ow_either(uint8_t a, uint8_t b) { return a || b; }

template <typename T, auto Function>
void ow_zip(const ow_pairs* row, const T* a, const T* b, T* output) {
  const int32_t a_step = row->a_step, b_step = row->b_step;
  for (int32_t left = row->count; left > 0; --left, a += a_step, b += b_step)
    *output++ = (T)Function(*a, *b);
}

struct ow_bounded_pairs {
  ow_pairs row;
  float least;
  float most;
};

template <auto Function>
void ow_zip_bounded(const ow_bounded_pairs* pairs, const float* a, const float* b, float* output) {
  const int32_t a_step = pairs->row.a_step, b_step = pairs->row.b_step;
  const float least = pairs->least, most = pairs->most;
  for (int32_t left = pairs->row.count; left > 0; --left, a += a_step, b += b_step) {
    const float value = Function(*a, *b);
    *output++ = value < least ? least : value > most ? most : value;
  }
}

struct ow_comparison {
  ow_pairs row;
  uint8_t if_less;
  uint8_t if_equal;
  uint8_t if_greater;
  uint8_t if_nan;
};

template <typename T>
uint8_t ow_answer(const ow_comparison* comparison, T a, T b) {
  if (a < b) return comparison->if_less;
  if (a > b) return comparison->if_greater;
  return a == b ? comparison->if_equal : comparison->if_nan;
}

template <typename T>
void ow_compare(const ow_comparison* comparison, const T* a, const T* b, uint8_t* output) {
  const ow_pairs row = comparison->row;
  for (int32_t i = 0; i < row.count; ++i, a += row.a_step, b += row.b_step)
    output[i] = ow_answer<T>(comparison, *a, *b);
}

struct ow_choices {
  ow_pairs row;
  int32_t condition_step;
};

template <typename T>
void ow_select(const ow_choices* choices, const T* a, const T* b, const uint8_t* condition,
               T* output) {
  const ow_pairs row = choices->row;
  for (int32_t i = 0; i < row.count; ++i, a += row.a_step, b += row.b_step) {
    output[i] = *condition ? *a : *b;
    condition += choices->condition_step;
  }
}

}  // namespace opwright::firmware
