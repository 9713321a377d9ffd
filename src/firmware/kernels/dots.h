// The core of every layer with weights: one vector times four rows at a time, and the way from a
// sum to a result. Integer sums are unsigned, so that they wrap.
#pragma once

#include "firmware/kernels/fixed_point.h"

namespace opwright::firmware {

struct ow_filter {
  int32_t depth;  // the length of a row of weights
  int32_t input_zero_point;
  int32_t weight_zero_point;
};

// Adds the products of `count` inputs with each of the first four `rows` to `sums`, which has room
// for four. If the input's zero point is part of the biases, it is not subtracted.
template <typename T, typename Weight, typename Sum, int Subtracts>
void ow_dots(const ow_filter* p, const T* x, const Weight* w0, int32_t count, int32_t rows,
             Sum* sums) {
  const Weight* w1 = rows > 1 ? w0 + p->depth : w0;
  const Weight* w2 = rows > 2 ? w1 + p->depth : w0;
  const Weight* w3 = rows > 3 ? w2 + p->depth : w0;
  const Sum zero_point = Subtracts ? (Sum)p->input_zero_point : 0;
  Sum s0 = sums[0], s1 = sums[1], s2 = sums[2], s3 = sums[3];
  for (int32_t i = 0; i < count; ++i) {
    const Sum value = (Sum)x[i] - zero_point;
    s0 += value * (Sum)w0[i];
    s1 += value * (Sum)w1[i];
    s2 += value * (Sum)w2[i];
    s3 += value * (Sum)w3[i];
  }
  sums[0] = s0;
  sums[1] = s1;
  sums[2] = s2;
  sums[3] = s3;
}

// With 64-bit sums, of which 256 products at a time fit 32 bits.
inline void ow_wide_dots(const ow_filter* p, const int16_t* x, const int8_t* w, int32_t count,
                         int32_t rows, uint64_t* sums) {
  for (int32_t i = 0; i < count; i += 256) {
    uint32_t parts[4] = {0, 0, 0, 0};
    ow_dots<int16_t, int8_t, uint32_t, 0>(p, x + i, w + i, count - i < 256 ? count - i : 256, rows,
                                          parts);
    for (int32_t row = 0; row < 4; ++row) sums[row] += (uint64_t)(int32_t)parts[row];
  }
}

// With 4-bit weights: an element holds those of four rows, the first in its lowest bits.
inline void ow_packed_dots(const ow_filter* p, const int8_t* x, const uint16_t* w, int32_t count,
                           int32_t rows, uint32_t* sums) {
  uint32_t s0 = sums[0], s1 = sums[1], s2 = sums[2], s3 = sums[3];
  (void)p;
  (void)rows;
  for (int32_t i = 0; i < count; ++i) {
    const uint32_t four = w[i];
    s0 += (uint32_t)(x[i] * ((int32_t)(four << 28) >> 28));
    s1 += (uint32_t)(x[i] * ((int32_t)(four << 24) >> 28));
    s2 += (uint32_t)(x[i] * ((int32_t)(four << 20) >> 28));
    s3 += (uint32_t)(x[i] * ((int32_t)(four << 16) >> 28));
  }
  sums[0] = s0;
  sums[1] = s1;
  sums[2] = s2;
  sums[3] = s3;
}

// With both zero points.
template <typename T, typename Sum>
void ow_offset_dots(const ow_filter* p, const T* x, const int8_t* w, int32_t count, int32_t rows,
                    Sum* sums) {
  for (int32_t row = 0; row < rows && row < 4; ++row, w += p->depth) {
    Sum sum = sums[row];
    for (int32_t i = 0; i < count; ++i)
      sum += (Sum)((x[i] - p->input_zero_point) * (w[i] - p->weight_zero_point));
    sums[row] = sum;
  }
}

struct ow_result {
  int32_t scale_step;  // from one channel's multiplier and shift to the next one's: 2, or 0
  int32_t zero_point;
  int32_t least;  // both without the zero point
  int32_t most;
  float real_least;
  float real_most;
};

inline int32_t ow_finish(const ow_result* p, uint32_t sum, const int32_t* scales, int32_t channel) {
  const int32_t* scale = scales + channel * p->scale_step;
  return ow_clamp(ow_rescale((int32_t)sum, scale[0], scale[1]), p->least, p->most) + p->zero_point;
}

inline int32_t ow_finish_wide(const ow_result* p, uint64_t sum, const int32_t* scales,
                              int32_t channel) {
  const int32_t* scale = scales + channel * p->scale_step;
  return ow_clamp(ow_rescale_wide((int64_t)sum, scale[0], scale[1]), p->least, p->most) +
         p->zero_point;
}

inline float ow_clamp_result(const ow_result* p, float value) {
  return value < p->real_least ? p->real_least : value > p->real_most ? p->real_most : value;
}

inline float ow_finish_real(const ow_result* p, float sum, const int32_t* scales, int32_t channel) {
  (void)scales;
  (void)channel;
  return ow_clamp_result(p, sum);
}

}  // namespace opwright::firmware
