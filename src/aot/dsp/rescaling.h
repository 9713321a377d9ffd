// From a sum to a byte in five to eight instructions, rounded as ow_rescale rounds.
//
// With a multiplier m in [2^30, 2^31), the doubling high product of x is x + x * (2m - 2^32) / 2^32
// with ties upwards, which is one SMMLAR. Its division by 2^s with ties away from zero is
// (((t - (t < 0)) >> (s - 1)) + 1) >> 1, whose last shift is part of SSAT.
#pragma once

#include "aot/assembly.h"
#include "aot/kernels/dsp.h"
#include "firmware/quantisation.h"

namespace opwright::aot::dsp {

// A scale as the two words that `write_scaling` takes.
struct Factor {
  uint32_t multiplier;
  uint32_t shift;  // only its lowest byte counts
};

// None unless the scale lies above zero and below a half.
std::optional<Factor> factor_of(const firmware::ow_scale& scale);

// Registers are given by their numbers.
class Rounding {
 public:
  Rounding(int32_t zero_point, firmware::Bounds<int32_t> bounds)
      : zero_point_(zero_point), bounds_(bounds) {}

  // The end of a function's name: functions of one name are alike.
  std::string suffix() const;
  firmware::ow_dsp_saturation saturation() const;

  // The first half, with the words of a Factor.
  void write_scaling(Assembly& code, int sum, int multiplier, int shift) const;
  // The second, with those of the saturation. The result is the lowest byte.
  void write_saturation(Assembly& code, int sum, int offset, int ceiling) const;

 private:
  // Otherwise a negative sum is clamped, however it was rounded.
  bool keeps_negatives() const { return bounds_.least < zero_point_; }
  bool is_narrow() const { return bounds_.least > INT8_MIN || bounds_.most < INT8_MAX; }

  int32_t zero_point_;
  firmware::Bounds<int32_t> bounds_;
};

}  // namespace opwright::aot::dsp
