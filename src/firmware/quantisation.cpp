#include "firmware/quantisation.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace opwright::firmware {

ow_scale fixed_scale(double factor) {
  if (!(std::abs(factor) < 0x1p29))
    fail(OW_INVALID_ARGUMENT, "its scales give the factor {}, which is out of range", factor);
  int shift = 0;
  int64_t multiplier = std::llround(std::frexp(factor, &shift) * 0x1p31);
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++shift;
  }
  if (shift < -31) return {0, 0};
  return {static_cast<int32_t>(multiplier), shift};
}

Bounds<int32_t> range_of(int32_t dtype) {
  Bounds<int32_t> range{};
  with_type<int8_t, uint8_t, int16_t, int32_t>(dtype, [&]<typename T> {
    range = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  });
  return range;
}

Bounds<float> real_bounds(int64_t activation) {
  constexpr float kMost = std::numeric_limits<float>::max();
  constexpr Bounds<float> kBounds[] = {{-kMost, kMost}, {0, kMost}, {-1, 1}, {0, 6}};
  if (activation < 0 || activation >= std::ssize(kBounds))
    fail(OW_UNSUPPORTED, "the fused activation {} is not supported", activation);
  return kBounds[activation];
}

Bounds<int32_t> quantised_bounds(int64_t activation, const Tensor& output) {
  const Bounds<int32_t> range = range_of(output.dtype());
  const Bounds<float> real = real_bounds(activation);
  if (activation == kNoActivation) return range;
  const auto quantise = [&](float bound) {
    const double steps = bound == 0 ? 0 : std::round(bound / output.scale());
    return static_cast<int32_t>(
        std::clamp<double>(steps + output.zero_point(), range.least, range.most));
  };
  return {quantise(real.least), activation == kRelu ? range.most : quantise(real.most)};
}

}  // namespace opwright::firmware
