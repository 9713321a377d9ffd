#pragma once

#include "firmware/kernels/dots.h"
#include "firmware/kernels/taps.h"

namespace opwright::firmware {

// Input y adds to the outputs at y * stride - before + k, for k below filter.
struct ow_transposed_layer {
  ow_window window;
  ow_filter filter;
  ow_result result;
};

// The taps that reach an output. They lie a stride apart, and their inputs count down.
inline ow_taps ow_taps_onto(const ow_axis* axis, int32_t output) {
  const int32_t reach = output + axis->before;
  const int32_t nearest = reach / axis->stride;
  ow_taps taps = {0, 0, nearest < axis->input ? nearest : axis->input - 1};
  taps.first = reach - taps.input * axis->stride;
  while (taps.count <= taps.input && taps.first + taps.count * axis->stride < axis->filter)
    ++taps.count;
  return taps;
}

// Each output gathers its terms, so that no sums need to be stored.
template <typename T, typename Weight, typename Sum, auto Dots, auto Finish>
void ow_convolve_transposed(const ow_transposed_layer* p, const T* input, const Weight* weights,
                            const Sum* biases, const int32_t* scales, T* output) {
  const ow_window* w = &p->window;
  for (int32_t y = 0; y < w->y.output; ++y) {
    const ow_taps ys = ow_taps_onto(&w->y, y);
    for (int32_t x = 0; x < w->x.output; ++x) {
      const ow_taps xs = ow_taps_onto(&w->x, x);
      for (int32_t channel = 0; channel < w->output_channels;) {
        const int32_t rows = w->output_channels - channel;
        Sum sums[4] = {0, 0, 0, 0};
        for (int32_t i = 0; i < ys.count; ++i) {
          for (int32_t j = 0; j < xs.count; ++j) {
            const int32_t pixel = (ys.input - i) * w->x.input + xs.input - j;
            const int32_t tap =
                (ys.first + i * w->y.stride) * w->x.filter + xs.first + j * w->x.stride;
            Dots(&p->filter, input + pixel * w->input_channels,
                 weights + channel * p->filter.depth + tap * w->input_channels, w->input_channels,
                 rows, sums);
          }
        }
        for (int32_t row = 0; row < rows && row < 4; ++row, ++channel) {
          const Sum sum = biases ? sums[row] + biases[channel] : sums[row];
          *output++ = (T)Finish(&p->result, sum, scales, channel);
        }
      }
    }
  }
}

}  // namespace opwright::firmware
