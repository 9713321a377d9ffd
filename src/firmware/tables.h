// Functions of int16 values, sampled when a model is converted.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace opwright::firmware {

// A whole number q stands for scale * (q - zero_point).
struct Steps {
  float scale;
  int32_t zero_point;
};

// For ow_interpolate. As in TFLite Micro, the output's zero point only bears on the rounding.
std::vector<int16_t> interpolation_table(const std::function<float(float)>& function, Steps input,
                                         Steps output);

// The nearest number in least..most; the least for a NaN.
inline int32_t saturate(double value, int32_t least, int32_t most) {
  return value >= most ? most : value > least ? static_cast<int32_t>(value) : least;
}

}  // namespace opwright::firmware
