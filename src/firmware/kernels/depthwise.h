#pragma once

#include "firmware/kernels/dots.h"
#include "firmware/kernels/taps.h"

namespace opwright::firmware {

struct ow_depthwise_layer {
  ow_window window;
  int32_t multiplier;
  int32_t input_zero_point;
  ow_result result;
};

// The sums of 1 or 4 output channels, whose input channels lie Step apart.
template <typename T, typename Weight, typename Sum, int Lanes, int Step>
void ow_depthwise_sums(const ow_depthwise_layer* p, int32_t rows, int32_t columns, const T* input,
                       const Weight* weights, Sum* sums) {
  const ow_window* w = &p->window;
  const int32_t step = (columns > 1 ? w->x.dilation : 1) * w->input_channels;
  const int32_t channels = w->output_channels;
  const T zero_point = (T)p->input_zero_point;
  Sum s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (int32_t row = 0; row < rows; ++row) {
    const T* x = input + row * w->y.dilation * w->x.input * w->input_channels;
    const Weight* k = weights + row * w->x.filter * channels;
    for (uint32_t left = (uint32_t)columns;; x += step, k += channels) {
      s0 += (Sum)((x[0] - zero_point) * k[0]);
      if (Lanes == 4) {
        s1 += (Sum)((x[Step] - zero_point) * k[1]);
        s2 += (Sum)((x[2 * Step] - zero_point) * k[2]);
        s3 += (Sum)((x[3 * Step] - zero_point) * k[3]);
      }
      if (--left == 0) break;
    }
  }
  sums[0] = s0;
  sums[1] = s1;
  sums[2] = s2;
  sums[3] = s3;
}

template <typename T, typename Weight, typename Sum, int Lanes, int Step, auto Finish>
void ow_depthwise(const ow_depthwise_layer* p, const T* input, const Weight* weights,
                  const Sum* biases, const int32_t* scales, T* output) {
  const ow_window* w = &p->window;
  for (int32_t batch = 0; batch < w->batches; ++batch) {
    for (int32_t y = 0; y < w->y.output; ++y) {
      const ow_taps ys = ow_taps_of(&w->y, y);
      for (int32_t x = 0; x < w->x.output; ++x) {
        const ow_taps xs = ow_taps_of(&w->x, x);
        const int32_t rows = xs.count > 0 ? ys.count : 0;
        const int32_t pixel =
            rows > 0 ? (batch * w->y.input + ys.input) * w->x.input + xs.input : 0;
        const int32_t tap = rows > 0 ? ys.first * w->x.filter + xs.first : 0;
        const T* from = input + pixel * w->input_channels;
        for (int32_t channel = 0, copies = 0; channel < w->output_channels;) {
          Sum sums[4];
          ow_depthwise_sums<T, Weight, Sum, Lanes, Step>(
              p, rows, xs.count, from, weights + tap * w->output_channels + channel, sums);
          for (int32_t lane = 0; lane < Lanes; ++lane, ++channel) {
            const Sum sum = biases ? sums[lane] + biases[channel] : sums[lane];
            *output++ = (T)Finish(&p->result, sum, scales, channel);
          }
          copies += Lanes;
          if (Step) {
            from += Lanes;
          } else if (copies == p->multiplier) {
            ++from;
            copies = 0;
          }
        }
      }
    }
  }
}

}  // namespace opwright::firmware
