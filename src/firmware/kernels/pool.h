#pragma once

#include <cmath>

#include "firmware/kernels/dots.h"
#include "firmware/kernels/taps.h"

namespace opwright::firmware {

struct ow_pool_layer {
  ow_window window;
  ow_result result;  // only its bounds
};

template <typename Sum>
Sum ow_pool_add(Sum sum, Sum value) {
  return sum + value;
}

template <typename Sum>
Sum ow_pool_greater(Sum most, Sum value) {
  return value > most ? value : most;
}

inline float ow_pool_add_square(float sum, float value) { return sum + value * value; }

inline int32_t ow_pool_mean(const ow_result* p, int32_t sum, int32_t count) {
  return ow_clamp((sum > 0 ? sum + count / 2 : sum - count / 2) / count, p->least, p->most);
}

inline int32_t ow_pool_most(const ow_result* p, int32_t most, int32_t count) {
  (void)count;
  return most > p->most ? p->most : most;
}

inline float ow_pool_real_mean(const ow_result* p, float sum, int32_t count) {
  return ow_clamp_result(p, sum / (float)count);
}

inline float ow_pool_real_most(const ow_result* p, float most, int32_t count) {
  (void)count;
  return most > p->real_most ? p->real_most : most;
}

inline float ow_pool_root(const ow_result* p, float sum, int32_t count) {
  return ow_clamp_result(p, sqrtf(sum / (float)count));
}

// Folds 1 or 4 channels at a time, each from `start`. No window lies wholly in the padding.
template <typename T, typename Sum, int Lanes, auto Fold, auto Finish>
void ow_pool(const ow_pool_layer* p, const T* input, const Sum* start, T* output) {
  const ow_window* w = &p->window;
  const int32_t channels = w->input_channels;
  for (int32_t y = 0; y < w->y.output; ++y) {
    const ow_taps ys = ow_taps_of(&w->y, y);
    for (int32_t x = 0; x < w->x.output; ++x) {
      const ow_taps xs = ow_taps_of(&w->x, x);
      const int32_t count = ys.count * xs.count;
      for (int32_t channel = 0; channel < channels; channel += Lanes, output += Lanes) {
        Sum s0 = *start, s1 = s0, s2 = s0, s3 = s0;
        for (int32_t row = ys.input; row < ys.input + ys.count; ++row) {
          const T* from = input + (row * w->x.input + xs.input) * channels + channel;
          const T* last = from + (xs.count - 1) * channels;
          for (;; from += channels) {
            s0 = Fold(s0, from[0]);
            if (Lanes == 4) {
              s1 = Fold(s1, from[1]);
              s2 = Fold(s2, from[2]);
              s3 = Fold(s3, from[3]);
            }
            if (from == last) break;
          }
        }
        const Sum sums[4] = {s0, s1, s2, s3};
        for (int32_t lane = 0; lane < Lanes; ++lane)
          output[lane] = (T)Finish(&p->result, sums[lane], count);
      }
    }
  }
}

}  // namespace opwright::firmware
