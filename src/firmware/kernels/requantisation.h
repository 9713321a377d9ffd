// Between plain and quantised numbers, and from one type to another.
#pragma once

#include <cmath>

#include "firmware/kernels/bytes.h"
#include "firmware/kernels/fixed_point.h"

namespace opwright::firmware {

// How a value becomes an element of the output. The bounds hold before the zero point is added.
struct ow_outcome {
  ow_scale scale;
  int32_t least;
  int32_t most;
  int32_t zero_point;
};

inline int32_t ow_place(const ow_outcome* outcome, int32_t steps) {
  return ow_clamp(steps, outcome->least, outcome->most) + outcome->zero_point;
}

inline int32_t ow_conclude(const ow_outcome* outcome, int32_t value) {
  return ow_place(outcome, ow_rescale(value, outcome->scale.multiplier, outcome->scale.shift));
}

struct ow_requantisation {
  int32_t count;
  int32_t zero_point;
  ow_outcome outcome;
};

template <typename From, typename To>
void ow_requantise(const ow_requantisation* parameters, const From* input, To* output) {
  const ow_requantisation p = *parameters;
  for (int32_t i = 0; i < p.count; ++i)
    output[i] = (To)ow_conclude(&p.outcome, (int32_t)((uint32_t)input[i] - (uint32_t)p.zero_point));
}

struct ow_quantisation {
  int32_t count;
  float scale;
  int32_t zero_point;
  float least;
  float most;
};

template <typename T>
void ow_quantise(const ow_quantisation* parameters, const float* input, T* output) {
  const ow_quantisation p = *parameters;
  for (int32_t i = 0; i < p.count; ++i) {
    const float exact = input[i] / p.scale;
    const float bounded = exact > p.most ? p.most : exact > p.least ? exact : p.least;
    // Ties go away from zero.
    const int32_t halves = (int32_t)(bounded + bounded);
    output[i] = (T)(halves - halves / 2 + p.zero_point);
  }
}

struct ow_dequantisation {
  int32_t count;
  float scale;
  int32_t zero_point;
};

template <typename T>
void ow_dequantise(const ow_dequantisation* parameters, const T* input, float* output) {
  const ow_dequantisation p = *parameters;
  for (int32_t i = 0; i < p.count; ++i)
    output[i] = p.scale * (float)(int32_t)((uint32_t)input[i] - (uint32_t)p.zero_point);
}

template <typename From, typename To>
void ow_cast(const ow_length* length, const From* input, To* output) {
  for (int32_t i = 0, count = length->count; i < count; ++i)
    output[i] = (To)input[i];  // NOLINT(bugprone-signed-char-misuse)
}

template <typename From>
void ow_cast_to_bool(const ow_length* length, const From* input, uint8_t* output) {
  for (int32_t i = 0, count = length->count; i < count; ++i) output[i] = input[i] != 0;
}

// The type holds the numbers from `least` to below `limit`.
struct ow_truncation {
  int32_t count;
  float least;
  float limit;
};

// It saturates, and a NaN gives zero.
template <typename To>
void ow_truncate(const ow_truncation* parameters, const float* input, To* output) {
  const ow_truncation p = *parameters;
  const To least = (To)p.least;
  for (int32_t i = 0; i < p.count; ++i) {
    const float x = input[i] == input[i] ? input[i] : 0;
    output[i] = x <= p.least ? least : x >= p.limit ? (To)~least : (To)x;
  }
}

}  // namespace opwright::firmware
