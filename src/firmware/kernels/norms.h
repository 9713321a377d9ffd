#pragma once

#include <cmath>
#include <cstdint>

namespace opwright::firmware {

struct ow_norm {
  int32_t rows;
  int32_t length;
  int32_t is_centred;
  float epsilon;
};

// The gain and the bias may be null.
inline void ow_normalise(const ow_norm* norm, const float* input, const float* gain,
                         const float* bias, float* output) {
  const ow_norm p = *norm;
  for (int32_t row = 0; row < p.rows; ++row, input += p.length, output += p.length) {
    float mean = 0, squares = 0;
    for (int32_t i = 0; i < p.length && p.is_centred; ++i) mean += input[i];
    mean /= (float)p.length;
    for (int32_t i = 0; i < p.length; ++i) squares += (input[i] - mean) * (input[i] - mean);
    const float factor = 1 / sqrtf(squares / (float)p.length + p.epsilon);
    for (int32_t i = 0; i < p.length; ++i)
      output[i] = (input[i] - mean) * factor * (gain ? gain[i] : 1) + (bias ? bias[i] : 0);
  }
}

}  // namespace opwright::firmware
