// One step in time of a recurrent layer, for one batch.
#pragma once

#include <cmath>
#include <cstring>

#include "firmware/kernels/dots.h"
#include "firmware/kernels/fixed_functions.h"

namespace opwright::firmware {

// A unit has four rows of each kind of weights, for its input, forget, cell and output gates. It
// has eight biases: four for the input's sums, and four for those of the hidden state.
struct ow_lstm_layer {
  ow_filter input;
  ow_filter hidden;         // its depth counts the units
  ow_scale gate_scales[8];  // to steps of 2^-12, in the order of the biases
  ow_scale kept_scale;
  ow_scale added_scale;
  ow_scale hidden_scale;
  int32_t cell_least;
  int32_t cell_most;
  ow_scale cell_to_tanh;  // a plain factor, and a shift to the right
};

inline int32_t ow_lstm_product(int32_t a, int32_t b, const ow_scale* scale) {
  return ow_rescale(a * b, scale->multiplier, scale->shift);
}

inline int32_t ow_clamp_16(int32_t value) { return ow_clamp(value, INT16_MIN, INT16_MAX); }

template <typename T, typename Sum, auto Dots>
void ow_lstm_step(const ow_lstm_layer* p, const T* input, const int8_t* input_weights,
                  const int8_t* hidden_weights, const Sum* biases, T* hidden, int16_t* cells,
                  T* output) {
  const int32_t units = p->hidden.depth, zero_point = p->hidden.input_zero_point;
  const int32_t most = ((int32_t)1 << (8 * sizeof(T) - 1)) - 1;
  for (int32_t unit = 0; unit < units; ++unit, biases += 8) {
    Sum sums[8];
    int32_t gates[4] = {0, 0, 0, 0};
    for (int32_t i = 0; i < 8; ++i) sums[i] = biases[i];
    Dots(&p->input, input, input_weights + 4 * unit * p->input.depth, p->input.depth, 4, sums);
    Dots(&p->hidden, hidden, hidden_weights + 4 * unit * units, units, 4, sums + 4);
    for (int32_t i = 0; i < 8; ++i) {
      const ow_scale scale = p->gate_scales[i];
      gates[i % 4] += ow_clamp_16(
          sizeof(Sum) == 8 ? ow_rescale_wide((int64_t)sums[i], scale.multiplier, scale.shift)
                           : ow_rescale((int32_t)sums[i], scale.multiplier, scale.shift));
    }
    for (int32_t i = 0; i < 4; ++i) {
      const int32_t x = 3 * ow_clamp_16(gates[i]);
      gates[i] = i == 2 ? ow_tanh_16(x) : ow_logistic_16(x);
    }
    const int32_t kept = ow_clamp_16(ow_lstm_product(gates[1], cells[unit], &p->kept_scale));
    const int32_t added = ow_clamp_16(ow_lstm_product(gates[0], gates[2], &p->added_scale));
    cells[unit] = (int16_t)ow_clamp(kept + added, p->cell_least, p->cell_most);
    const int32_t shift = p->cell_to_tanh.shift;
    const int32_t squashed = ow_tanh_16(
        (cells[unit] * p->cell_to_tanh.multiplier + ((int32_t)1 << shift >> 1)) >> shift);
    const int32_t result = ow_lstm_product(squashed, gates[3], &p->hidden_scale);
    output[unit] = (T)(ow_clamp(result, -most - 1 - zero_point, most - zero_point) + zero_point);
  }
  memcpy(hidden, output, (size_t)units * sizeof(T));
}

// A unit has only four biases.
struct ow_real_lstm_layer {
  ow_filter input;
  ow_filter hidden;
  float cell_most;
};

inline void ow_real_lstm_step(const ow_real_lstm_layer* p, const float* input,
                              const float* input_weights, const float* hidden_weights,
                              const float* biases, float* hidden, float* cells, float* output) {
  const int32_t units = p->hidden.depth;
  for (int32_t unit = 0; unit < units; ++unit, biases += 4) {
    float gates[4] = {biases[0], biases[1], biases[2], biases[3]};
    ow_dots<float, float, float, 0>(&p->input, input, input_weights + 4 * unit * p->input.depth,
                                    p->input.depth, 4, gates);
    ow_dots<float, float, float, 0>(&p->hidden, hidden, hidden_weights + 4 * unit * units, units, 4,
                                    gates);
    for (int32_t i = 0; i < 4; ++i) gates[i] = i == 2 ? tanhf(gates[i]) : 1 / (1 + expf(-gates[i]));
    const float cell = gates[1] * cells[unit] + gates[0] * gates[2];
    cells[unit] = cell > p->cell_most ? p->cell_most : cell < -p->cell_most ? -p->cell_most : cell;
    output[unit] = tanhf(cells[unit]) * gates[3];
  }
  memcpy(hidden, output, (size_t)units * sizeof(float));
}

// The state has `memory` values for each filter, the newest last. `rank` filters make one unit.
struct ow_svdf_layer {
  int32_t units;
  int32_t rank;
  int32_t memory;
  int32_t state_zero_point;
  ow_filter filter;
  ow_result feature;
  ow_result result;
};

// With integers, `scales` has the features' multiplier and shift, and then the results'.
template <typename T, typename State, typename Sum, auto Finish>
void ow_svdf_step(const ow_svdf_layer* p, const T* input, const T* feature_weights,
                  const State* time_weights, const Sum* biases, const int32_t* scales, State* state,
                  T* output) {
  const int32_t filters = p->units * p->rank, span = p->rank * p->memory;
  const Sum zero_point = (Sum)p->state_zero_point;
  memmove(state, state + 1, (size_t)(filters * p->memory - 1) * sizeof(State));
  for (int32_t filter = 0; filter < filters; filter += 4) {
    Sum sums[4] = {0, 0, 0, 0};
    ow_dots<T, T, Sum, 1>(&p->filter, input, feature_weights + filter * p->filter.depth,
                          p->filter.depth, filters - filter, sums);
    for (int32_t i = 0; i < 4 && filter + i < filters; ++i)
      state[(filter + i + 1) * p->memory - 1] = (State)Finish(&p->feature, sums[i], scales, 0);
  }
  for (int32_t unit = 0; unit < p->units; ++unit, state += span, time_weights += span) {
    Sum sum = biases ? biases[unit] : 0;
    for (int32_t i = 0; i < span; ++i) sum += ((Sum)state[i] - zero_point) * (Sum)time_weights[i];
    output[unit] = (T)Finish(&p->result, sum, scales, 1);
  }
}

}  // namespace opwright::firmware
