// Dense layers and convolutions. Dots and Finish come from dots.h. Biases may be null.
#pragma once

#include <cstring>

#include "firmware/kernels/dots.h"
#include "firmware/kernels/taps.h"

namespace opwright::firmware {

struct ow_neurons {
  ow_filter filter;
  ow_result result;
  int32_t block;  // the elements that hold four rows of weights
};

// The output channels from `channel` up to `end`, whose weights start at `weights`.
template <typename T, typename Weight, typename Sum, auto Dots, auto Finish>
void ow_fire(const ow_neurons* p, int32_t channel, int32_t end, const T* x, const Weight* weights,
             const Sum* biases, const int32_t* scales, T* output) {
  for (int32_t at = 0; channel < end; at += p->block) {
    const int32_t rows = end - channel < 4 ? end - channel : 4;
    Sum sums[4] = {0, 0, 0, 0};
    Dots(&p->filter, x, weights + at, p->filter.depth, rows, sums);
    for (int32_t row = 0; row < rows; ++row, ++channel) {
      const Sum sum = biases ? sums[row] + biases[channel] : sums[row];
      output[channel] = (T)Finish(&p->result, sum, scales, channel);
    }
  }
}

struct ow_dense_layer {
  int32_t rows;
  int32_t channels;
  ow_neurons neurons;
};

template <typename T, typename Weight, typename Sum, auto Dots, auto Finish>
void ow_dense(const ow_dense_layer* p, const T* input, const Weight* weights, const Sum* biases,
              const int32_t* scales, T* output) {
  for (int32_t row = 0; row < p->rows; ++row) {
    ow_fire<T, Weight, Sum, Dots, Finish>(&p->neurons, 0, p->channels, input, weights, biases,
                                          scales, output);
    input += p->neurons.filter.depth;
    output += p->channels;
  }
}

struct ow_convolution {
  ow_window window;
  int32_t group_inputs;
  int32_t group_outputs;
  ow_neurons neurons;
};

// Copies what one pixel reads of one group, with the zero point for padding.
template <typename T>
void ow_gather_patch(const ow_convolution* p, const ow_taps* ys, const ow_taps* xs, const T* image,
                     T* patch) {
  const ow_window* w = &p->window;
  const int32_t step = (xs->count > 1 ? w->x.dilation : 1) * w->input_channels;
  const int32_t pieces = step == p->group_inputs && xs->count > 0 ? 1 : xs->count;
  const int32_t length = step == p->group_inputs ? xs->count * step : p->group_inputs;
  if (ys->count < w->y.filter || xs->count < w->x.filter) {
    const T padding = (T)p->neurons.filter.input_zero_point;
    for (int32_t i = p->neurons.filter.depth; i > 0; --i) patch[i - 1] = padding;
  }
  for (int32_t y = 0; y < ys->count; ++y) {
    const int32_t pixel = (ys->input + y * w->y.dilation) * w->x.input + xs->input;
    T* to = patch + ((ys->first + y) * w->x.filter + xs->first) * p->group_inputs;
    for (int32_t i = 0; i < pieces; ++i)
      memcpy(to + i * length, image + pixel * w->input_channels + i * step,
             (size_t)length * sizeof(T));
  }
}

template <typename T, typename Weight, typename Sum, auto Dots, auto Finish>
void ow_convolve(const ow_convolution* p, const T* input, const Weight* weights, const Sum* biases,
                 const int32_t* scales, T* output, T* patch) {
  const ow_window* w = &p->window;
  for (int32_t batch = 0; batch < w->batches; ++batch) {
    for (int32_t y = 0; y < w->y.output; ++y) {
      const ow_taps ys = ow_taps_of(&w->y, y);
      for (int32_t x = 0; x < w->x.output; ++x, output += w->output_channels) {
        const ow_taps xs = ow_taps_of(&w->x, x);
        for (int32_t from = 0, to = 0; to < w->output_channels; to += p->group_outputs) {
          ow_gather_patch<T>(p, &ys, &xs, input + from, patch);
          ow_fire<T, Weight, Sum, Dots, Finish>(&p->neurons, to, to + p->group_outputs, patch,
                                                weights + to * p->neurons.filter.depth, biases,
                                                scales, output);
          from += p->group_inputs;
        }
      }
    }
    input += w->y.input * w->x.input * w->input_channels;
  }
}

}  // namespace opwright::firmware
