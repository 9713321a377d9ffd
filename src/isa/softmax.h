// The reference of the softmax instructions.
#pragma once

#include "isa/elementwise.h"
#include "isa/rows.h"

namespace opwright::isa {

// What a row knows of its earlier part, and what it hands to the next.
class SoftmaxRow {
 public:
  SoftmaxRow(const ow_softmax_rows& instruction, uint64_t row, float own_max)
      : form_(instruction.form), max_(own_max) {
    if (instruction.old_max.span == nullptr) return;
    const float old_max = Rows(instruction.old_max).get(row);
    max_ = form_ == OW_SOFTMAX_GIVEN ? old_max : maximum(old_max, own_max);
    rescale_ = max_ == old_max ? 1 : __builtin_expf(old_max - max_);
    sum_ = carried_ = rescale_ * Rows(instruction.old_sum).get(row);
  }

  float max() const { return max_; }
  float sum() const { return sum_; }
  float divisor() const { return form_ == OW_SOFTMAX_UNNORMALIZED ? 1 : sum_; }
  float rescale() const { return form_ == OW_SOFTMAX_UNNORMALIZED ? rescale_ : carried_ / sum_; }

  // Takes the sum of exp(x - max()) over the row.
  void add(float own_sum) {
    if (form_ != OW_SOFTMAX_GIVEN) sum_ += own_sum;
  }

 private:
  uint32_t form_;
  float max_;
  float sum_ = 0;
  float carried_ = 0;
  float rescale_ = 0;
};

inline void softmax(const ow_softmax_rows& instruction) {
  const Rows dst(instruction.dst);
  const Rows src(instruction.src);
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    float own_max = -__builtin_inff();
    for (uint64_t i = 0; i < instruction.columns; ++i) own_max = maximum(own_max, src.get(row, i));
    SoftmaxRow state(instruction, row, own_max);
    double own_sum = 0;
    for (uint64_t i = 0; i < instruction.columns; ++i)
      own_sum += __builtin_expf(src.get(row, i) - state.max());
    state.add(static_cast<float>(own_sum));
    for (uint64_t i = 0; i < instruction.columns; ++i) {
      const float shifted = src.get(row, i) - state.max();
      dst.set(row, i,
              instruction.form == OW_SOFTMAX_LOGARITHM ? shifted - __builtin_logf(state.sum())
                                                       : __builtin_expf(shifted) / state.divisor());
    }
    dst.fill(row, instruction.columns, 0);
    Rows(instruction.max).set_statistic(row, state.max());
    Rows(instruction.sum).set_statistic(row, state.sum());
    Rows(instruction.rescale).set_statistic(row, state.rescale());
  }
}

inline void softmax_gradient(const ow_softmax_gradient_rows& instruction) {
  const Rows dst(instruction.dst);
  const Rows gradient(instruction.gradient);
  const Rows output(instruction.output);
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    double sum = 0;
    for (uint64_t i = 0; i < instruction.columns; ++i)
      sum += gradient.get(row, i) * output.get(row, i);
    const auto dot = static_cast<float>(sum);
    Rows(instruction.dot).set_statistic(row, dot);
    if (!dst.exists()) continue;
    for (uint64_t i = 0; i < instruction.columns; ++i)
      dst.set(row, i, (gradient.get(row, i) - dot) * output.get(row, i));
    dst.fill(row, instruction.columns, 0);
  }
}

}  // namespace opwright::isa
