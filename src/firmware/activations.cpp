#include "firmware/activations.h"

#include <algorithm>

#include "firmware/elementwise.h"
#include "firmware/kernels/functions.h"
#include "firmware/tables.h"

namespace opwright::firmware {
namespace {

bool is_int8(const Operation& operation) { return operation.output().dtype() == OW_DTYPE_INT8; }

// In float, as TFLite Micro has it.
float ratio_of(const Operation& operation) {
  return operation.input(0).scale() / operation.output().scale();
}

ow_requantisation line_of(const Operation& operation, double slope,
                          int64_t activation = kNoActivation) {
  return {0, operation.input(0).zero_point(),
          outcome_of(operation.output(), fixed_scale(slope), activation)};
}

bool limit(Operation& operation, Bounds<int32_t> bounds) {
  with_type<int8_t, int16_t>(operation.output().dtype(), [&]<typename T> {
    operation.call(OW_KERNEL((ow_limit<T>), T),
                   ow_limits{count_of_map(operation), bounds.least, bounds.most},
                   {in(operation.input(0)), out(operation.output())});
  });
  return true;
}

bool follow_line(Operation& operation, double slope, int64_t activation) {
  const Tensor& output = operation.output();
  if (slope == 1 && operation.input(0).zero_point() == output.zero_point())
    return limit(operation, quantised_bounds(activation, output));
  with_type<int8_t, int16_t>(output.dtype(), [&]<typename T> {
    map_or_tabulate(operation, OW_KERNEL((ow_requantise<T, T>), T),
                    line_of(operation, slope, activation));
  });
  return true;
}

bool bend(Operation& operation, double slope_below, int32_t sign_below) {
  const ow_kink kink = {line_of(operation, ratio_of(operation)), fixed_scale(slope_below),
                        sign_below};
  with_type<int8_t, int16_t>(operation.output().dtype(), [&]<typename T> {
    map_or_tabulate(operation, OW_KERNEL((ow_bend<T>), T), kink);
  });
  return true;
}

// `curve` goes from Q4 to Q0, and the output has `bits` behind the point.
bool tabulate_curve(Operation& operation, int32_t (*curve)(int32_t), int32_t bits,
                    int32_t zero_point) {
  const Tensor& input = operation.input(0);
  int shift = 0;
  const double fraction = std::frexp(std::ldexp(double{input.scale()}, 27), &shift);
  if (shift < 0 || shift > 30) return false;
  const auto multiplier = static_cast<int32_t>(std::ldexp(fraction, 31));
  const int32_t radius = (15 << 27) >> shift;
  tabulate(operation, [&](int32_t stored) {
    const int32_t x = stored - input.zero_point();
    if (x <= -radius || x >= radius) return x <= -radius ? INT8_MIN : INT8_MAX;
    const int32_t y = ow_round_shift(curve(ow_rescale(x, multiplier, shift)), 31 - bits);
    return ow_clamp(y + zero_point, INT8_MIN, INT8_MAX);
  });
  return true;
}

// TFLite Micro takes a scale that is this close to a power of two for that power.
bool is_near_power(float scale, int exponent) {
  return std::abs(std::log2(double{scale}) - exponent) < 1e-3;
}

// Inputs in steps of 2^-12, or up to `most_shift` doublings of that, are only tripled.
bool follow_curve(Operation& operation, const Kernel& kernel, int most_shift) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  double multiplier = input.scale() * 4096.0 * 3;
  if (input.zero_point() != 0 || output.zero_point() != 0 || !is_near_power(output.scale(), -15) ||
      multiplier >= 65535)
    return false;
  ow_curve curve = {};
  for (; multiplier <= 32767.0 / 2 && curve.right_shift < 30; multiplier *= 2) ++curve.right_shift;
  curve.multiplier = static_cast<int32_t>(multiplier);
  for (int shift = 0; shift <= most_shift; ++shift) {
    if (is_near_power(input.scale(), shift - 12)) curve = {0, 3 << shift, 0};
  }
  map_or_tabulate(operation, kernel, curve);
  return true;
}

// A factor with a multiplier of 16 bits.
struct ShortScale {
  explicit ShortScale(double factor) {
    const ow_scale full = fixed_scale(factor);
    multiplier = std::min<int64_t>((int64_t{full.multiplier} + (1 << 15)) >> 16, INT16_MAX);
    shift = full.shift;
  }
  int32_t high_product(int32_t x) const { return (x * multiplier + (1 << 14)) >> 15; }

  int32_t multiplier;
  int32_t shift;
};

int32_t saturating_short_shift(int32_t x, int32_t bits) {
  return saturate(std::ldexp(x, bits), INT16_MIN, INT16_MAX);
}

}  // namespace

bool lower_quantised_abs(Operation& operation) { return bend(operation, -ratio_of(operation), 1); }

bool lower_quantised_elu(Operation& operation) {
  lower_sampled(operation, [](float x) { return x < 0 ? std::exp(x) - 1 : x; });
  return true;
}

bool lower_quantised_hard_swish(Operation& operation) {
  if (!is_int8(operation)) return false;
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const float fine_step = input.scale() / 128;
  const ShortScale to_output(fine_step / output.scale());
  // The gate takes -3..3 as the range of int16.
  const ShortScale to_gate(fine_step / (3.0F / 32768));
  if (to_output.shift > 0) return false;
  tabulate(operation, [&](int32_t stored) {
    const int32_t fine = (stored - input.zero_point()) * 128;
    const int32_t level =
        to_gate.shift > 0
            ? saturating_short_shift(
                  to_gate.high_product(saturating_short_shift(fine, to_gate.shift - 1)), 1)
            : ow_round_shift(to_gate.high_product(fine), -to_gate.shift);
    const int32_t gated = (level + 32768) / 2 * to_output.high_product(fine) / 32768;
    return ow_clamp(ow_round_shift(gated, -to_output.shift) + output.zero_point(), INT8_MIN,
                    INT8_MAX);
  });
  return true;
}

bool lower_quantised_leaky_relu(Operation& operation) {
  const auto alpha = static_cast<float>(operation.real("alpha"));
  const float slope = operation.input(0).scale() * alpha / operation.output().scale();
  return bend(operation, std::abs(slope), slope < 0 ? -1 : 1);
}

bool lower_quantised_logistic(Operation& operation) {
  return is_int8(operation)
             ? tabulate_curve(operation, ow_fixed_logistic, 8, INT8_MIN)
             : follow_curve(operation, OW_KERNEL((ow_follow_curve<ow_logistic_16>)), 0);
}

bool lower_quantised_neg(Operation& operation) {
  return follow_line(operation, -ratio_of(operation), kNoActivation);
}

bool lower_quantised_relu(Operation& operation) {
  return follow_line(operation, ratio_of(operation), kRelu);
}

// TFLite Micro heeds only the input's scale.
bool lower_quantised_relu6(Operation& operation) {
  return limit(operation, quantised_bounds(kRelu6, operation.input(0)));
}

bool lower_quantised_relu_n1_to_1(Operation& operation) {
  return follow_line(operation, ratio_of(operation), kReluMinusOneToOne);
}

bool lower_quantised_rsqrt(Operation& operation) {
  const float unit = std::sqrt(operation.input(0).scale()) * operation.output().scale();
  const ow_requantisation line = line_of(operation, std::ldexp(1.0 / unit, -20));
  with_type<int8_t, int16_t>(operation.output().dtype(), [&]<typename T> {
    map_or_tabulate(operation, OW_KERNEL((ow_rsqrt<T>), T), line);
  });
  return true;
}

bool lower_quantised_tanh(Operation& operation) {
  return is_int8(operation) ? tabulate_curve(operation, ow_fixed_tanh, 7, 0)
                            : follow_curve(operation, OW_KERNEL((ow_follow_curve<ow_tanh_16>)), 1);
}

void lower_sampled(Operation& operation, const std::function<float(float)>& function) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const Steps from = {input.scale(), input.zero_point()};
  const Steps to = {output.scale(), output.zero_point()};
  if (width_of(output) == 1) {
    const Bounds<int32_t> range = range_of(output.dtype());
    return tabulate(operation, [&](int32_t stored) {
      const float y = function(from.scale * static_cast<float>(stored - from.zero_point));
      return saturate(double{std::round(y * (1 / to.scale))} + to.zero_point, range.least,
                      range.most);
    });
  }
  require(to.zero_point == 0, "its output is int16, but has the zero point {}", to.zero_point);
  const Tensor table = operation.constant("table", interpolation_table(function, from, to));
  operation.call(OW_KERNEL((ow_look_between)), ow_length{count_of_map(operation)},
                 {in(input), in(table), out(output)});
}

}  // namespace opwright::firmware
