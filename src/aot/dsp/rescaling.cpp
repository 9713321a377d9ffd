#include "aot/dsp/rescaling.h"

namespace opwright::aot::dsp {

std::optional<Factor> factor_of(const firmware::ow_scale& scale) {
  if (scale.multiplier < (1 << 30) || scale.shift >= 0) return {};
  return Factor{2 * static_cast<uint32_t>(scale.multiplier),
                static_cast<uint32_t>(-scale.shift - 1)};
}

std::string Rounding::suffix() const {
  return std::string(keeps_negatives() ? "" : "_relu") + (is_narrow() ? "_clamped" : "");
}

firmware::ow_dsp_saturation Rounding::saturation() const {
  if (!is_narrow()) return {2 * zero_point_ + 1, 0};
  // A value counts from the least. The lowest byte of the ceiling lifts the most to 255, where it
  // saturates, and the next byte moves that back to the most.
  const int32_t headroom = UINT8_MAX - (bounds_.most - bounds_.least);
  return {2 * (zero_point_ - bounds_.least) + 1, headroom | ((bounds_.most + 1) & 0xff) << 8};
}

void Rounding::write_scaling(Assembly& code, int sum, int multiplier, int shift) const {
  code("smmlar r{0}, r{0}, r{1}, r{0}", sum, multiplier);
  if (keeps_negatives()) code("add r{0}, r{0}, r{0}, asr #31", sum);
  code("asrs r{0}, r{0}, r{1}", sum, shift);
}

void Rounding::write_saturation(Assembly& code, int sum, int offset, int ceiling) const {
  code("add r{}, r{}", sum, offset);
  code("{1} r{0}, #8, r{0}, asr #1", sum, is_narrow() ? "usat" : "ssat");
  if (!is_narrow()) return;
  code("uqadd8 r{0}, r{0}, r{1}", sum, ceiling);
  code("add r{0}, r{0}, r{1}, lsr #8", sum, ceiling);
}

}  // namespace opwright::aot::dsp
