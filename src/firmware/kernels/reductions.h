// Sums and extremes along axes. Steps are in elements.
#pragma once

#include <cstddef>

#include "firmware/kernels/quantised_arithmetic.h"

namespace opwright::firmware {

// For a row of `count` results. Each gathers over three nested axes, none of them empty.
struct ow_reduction {
  int32_t count;
  int32_t step;
  int32_t sizes[3];
  int32_t steps[3];
};

template <typename T, typename Result, auto Function>
Result ow_fold(const ow_reduction* p, const T* input) {
  const ptrdiff_t step = p->steps[2];
  Result result = *input;  // NOLINT(bugprone-signed-char-misuse)
  int32_t k = 1;
  for (ptrdiff_t i = 0; i < p->sizes[0]; ++i) {
    for (ptrdiff_t j = 0; j < p->sizes[1]; ++j, k = 0) {
      const T* line = input + i * p->steps[0] + j * p->steps[1];
      for (; k < p->sizes[2]; ++k) result = (Result)Function(result, line[k * step]);
    }
  }
  return result;
}

template <typename T, auto Function>
void ow_reduce(const ow_reduction* p, const T* input, T* output) {
  for (ptrdiff_t i = 0; i < p->count; ++i)
    output[i] = ow_fold<T, T, Function>(p, input + i * p->step);
}

inline void ow_real_mean(const ow_reduction* p, const float* input, float* output) {
  const float terms = (float)(p->sizes[0] * p->sizes[1] * p->sizes[2]);
  for (ptrdiff_t i = 0; i < p->count; ++i)
    output[i] = ow_fold<float, float, ow_real_add>(p, input + i * p->step) / terms;
}

struct ow_quantised_reduction {
  ow_reduction reduction;
  int32_t zero_sum;
  ow_outcome outcome;
};

// A mean's divisor is part of the scale.
template <typename T>
void ow_quantised_sum(const ow_quantised_reduction* p, const T* input, T* output) {
  for (ptrdiff_t i = 0; i < p->reduction.count; ++i) {
    const int32_t sum =
        ow_fold<T, int32_t, ow_whole_add>(&p->reduction, input + i * p->reduction.step);
    output[i] = (T)ow_conclude(&p->outcome, (int32_t)ow_whole_sub(sum, p->zero_sum));
  }
}

// For `lines` lines that start at neighbouring elements.
struct ow_search {
  int32_t lines;
  int32_t length;
  int32_t wants_most;
};

// Of equals, the first wins.
template <typename T, typename Index>
void ow_find_extreme(const ow_search* p, const T* input, Index* output) {
  const ptrdiff_t step = p->lines;
  for (int32_t line = 0; line < p->lines; ++line, ++input) {
    int32_t best = 0;
    for (int32_t i = 1; i < p->length; ++i) {
      const T leader = input[best * step];
      if (p->wants_most ? input[i * step] > leader : input[i * step] < leader) best = i;
    }
    output[line] = best;
  }
}

struct ow_running {
  int32_t length;
  int32_t step;
  int32_t is_exclusive;
};

template <typename T, auto Add>
void ow_running_sum(const ow_running* p, const T* input, T* output) {
  T sum = 0;
  for (ptrdiff_t i = 0; i < p->length; ++i) {
    const T before = sum;
    sum = (T)Add(sum, input[i * p->step]);
    output[i * p->step] = p->is_exclusive ? before : sum;
  }
}

struct ow_quantised_running {
  ow_running running;
  ow_terms terms;
  ow_outcome outcome;
};

// As in TFLite Micro, the sum starts with one term for a stored 0.
template <typename T>
void ow_quantised_running_sum(const ow_quantised_running* p, const T* input, T* output) {
  const ptrdiff_t step = p->running.step;
  int32_t sum = ow_add_term(&p->terms, 0, 0);
  for (int32_t i = 0; i < p->running.length; ++i) {
    const int32_t before = sum;
    sum = ow_add_term(&p->terms, sum, input[i * step]);
    output[i * step] = (T)ow_conclude(&p->outcome, p->running.is_exclusive ? before : sum);
  }
}

}  // namespace opwright::firmware
