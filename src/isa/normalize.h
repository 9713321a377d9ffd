// The reference of the normalising instruction.
#pragma once

#include "isa/rows.h"

namespace opwright::isa {

struct Moments {
  float mean;
  float inverse_deviation;
};

// Reads or writes the group's statistics. `sum(row)` adds a row up, and `squares(row, center)` its
// squared distances.
template <typename Sum, typename Squares>
Moments moments_of(const ow_normalization& instruction, uint64_t group, Sum sum, Squares squares) {
  const uint64_t first = group * instruction.rows_in_group;
  const auto average = [&](auto of_row) {
    double total = 0;
    for (uint64_t row = first; row < first + instruction.rows_in_group; ++row) total += of_row(row);
    return static_cast<float>(total / instruction.rows_in_group / instruction.columns);
  };
  float mean = 0;
  float variance = 0;
  if (instruction.moments == OW_MOMENTS_GIVEN) {
    mean = Rows(instruction.mean).get(group);
    variance = Rows(instruction.variance).get(group);
  } else {
    if (instruction.moments == OW_MOMENTS_CENTERED) mean = average(sum);
    variance = average([&](uint64_t row) { return squares(row, mean); });
    Rows(instruction.mean).set_statistic(group, mean);
    Rows(instruction.variance).set_statistic(group, variance);
  }
  const float inverse_deviation = 1 / __builtin_sqrtf(variance + instruction.epsilon);
  Rows(instruction.inverse_deviation).set_statistic(group, inverse_deviation);
  return {mean, inverse_deviation};
}

inline void normalize(const ow_normalization& instruction) {
  const Rows dst(instruction.dst);
  const Rows src(instruction.src);
  const Rows gain(instruction.gain);
  const Rows bias(instruction.bias);
  const auto sum = [&](uint64_t row) {
    double total = 0;
    for (uint64_t i = 0; i < instruction.columns; ++i) total += src.get(row, i);
    return total;
  };
  const auto squares = [&](uint64_t row, float center) {
    double total = 0;
    for (uint64_t i = 0; i < instruction.columns; ++i)
      total += (src.get(row, i) - center) * (src.get(row, i) - center);
    return total;
  };
  for (uint64_t group = 0, row = 0; group < instruction.groups; ++group) {
    const Moments moments = moments_of(instruction, group, sum, squares);
    for (; row < (group + 1) * instruction.rows_in_group; ++row) {
      for (uint64_t i = 0; i < instruction.columns; ++i) {
        const uint64_t channel = instruction.channels != 0 ? row % instruction.channels : i;
        float value = (src.get(row, i) - moments.mean) * moments.inverse_deviation;
        if (gain.exists()) value *= gain.get(0, channel);
        if (bias.exists()) value += bias.get(0, channel);
        dst.set(row, i, value);
      }
      dst.fill(row, instruction.columns, 0);
    }
  }
}

}  // namespace opwright::isa
