#include "firmware/tables.h"

#include <cmath>

namespace opwright::firmware {

std::vector<int16_t> interpolation_table(const std::function<float(float)>& function, Steps input,
                                         Steps output) {
  constexpr int kIntervals = 512;
  // Each product is rounded to float by itself, even where the processor could fuse it with a sum.
  const auto times = [](float factor, int32_t count) {
    const volatile float product = factor * static_cast<float>(count);
    return product;
  };
  const auto real = [&](Steps steps, int32_t q) {
    return times(steps.scale, q - steps.zero_point);
  };
  const float first = real(input, INT16_MIN);
  const float last = real(input, INT16_MAX);
  const float width = (last - first) / kIntervals;
  const float gain = 65536 / (real(output, INT16_MAX) - real(output, INT16_MIN));
  const auto sample = [&](float x) { return times(function(x) * gain, 1); };

  std::vector<int16_t> table;
  const auto append = [&](float value) { table.push_back(saturate(value, INT16_MIN, INT16_MAX)); };
  for (int i = 0; i < kIntervals; ++i) {
    const float start = first + times(width, i);
    const float at_start = std::round(sample(start));
    const float chord = std::round((sample(first + times(width, i + 1)) + at_start) / 2);
    // The start takes half of the error that the chord has in the middle.
    append(at_start - std::round((chord - std::round(sample(start + width / 2))) / 2));
  }
  append(std::round(sample(last)));
  return table;
}

}  // namespace opwright::firmware
