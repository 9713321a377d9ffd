#include "aot/helium/requantise.h"

#include <algorithm>

namespace opwright::aot::helium {

using firmware::ow_scale;

void Stream::add_byte(int32_t value) {
  if (bytes_ % 4 == 0) words_.push_back(0);
  words_.back() |= uint32_t{static_cast<uint8_t>(value)} << (bytes_++ % 4 * 8);
}

void Stream::add_word(int32_t value) {
  for (int bit = 0; bit < 32; bit += 8) add_byte(value >> bit);
}

Requantiser::Requantiser(const firmware::Layer& layer)
    : scales_(layer.scales),
      zero_point_(layer.output_zero_point),
      bounds_(layer.bounds),
      shifts_all_right_(std::ranges::all_of(
          scales_, [](ow_scale each) { return each.shift < 0 || each.multiplier == 0; })) {}

void Requantiser::add_scales(Stream& stream, std::span<const int32_t, 4> channels) const {
  const auto scale = [&](int32_t channel) { return channel < 0 ? ow_scale{} : scales_[channel]; };
  if (!shifts_all_right_) {
    for (const int32_t channel : channels) stream.add_byte(std::max(scale(channel).shift, 0));
  }
  for (const int32_t channel : channels) stream.add_word(scale(channel).multiplier);
  for (const int32_t channel : channels) stream.add_byte(std::min(scale(channel).shift, 0));
}

void Requantiser::rescale(Code& code, std::initializer_list<int> sums, std::string_view stream,
                          int spare) const {
  const auto apply = [&](std::string_view instruction) {
    for (const int sum : sums) code("{0}.s32 q{1}, q{1}, q{2}", instruction, sum, spare);
  };
  code.note("Rescale.");
  if (!shifts_all_right_) {
    code.access({"vldrb", "s32"}, spare, stream, 4);
    apply("vshl");
  }
  code.access({"vldrw", "u32"}, spare, stream, kVectorBytes);
  apply("vqrdmulh");
  code.access({"vldrb", "s32"}, spare, stream, 4);
  for (const int sum : sums) {
    if (bounds_.least >= zero_point_) break;
    // The shift is negative in just those lanes that are shifted. No product is INT32_MIN.
    if (!shifts_all_right_) code("vand q{}, q{}, q{}", spare + 1, sum, spare);
    code("vshr.s32 q{}, q{}, #31", spare + 1, shifts_all_right_ ? sum : spare + 1);
    code("vadd.i32 q{0}, q{0}, q{1}", sum, spare + 1);
  }
  apply("vrshl");
}

void Requantiser::set_zero_point(Code& code, std::string_view to) const {
  if (zero_point_ != 0) code.set(to, zero_point_);
}

void Requantiser::narrow(Code& code, int even, int odd, std::string_view zero_point,
                         int spare) const {
  code("vqmovnb.s32 q{0}, q{0}", even);
  if (odd != even) code("vqmovnt.s32 q{}, q{}", even, odd);
  if (zero_point_ != 0) code("vqadd.s16 q{0}, q{0}, {1}", even, zero_point);
  code("vqmovnb.s16 q{0}, q{0}", even);
  clamp_bytes(code, even, bounds_, spare);
}

void clamp_bytes(Code& code, int vector, firmware::Bounds<int32_t> bounds, int spare) {
  const auto apply = [&](std::string_view instruction, int32_t bound) {
    code("vmov.i8 q{}, #{}", spare, bound & 0xff);
    code("{0}.s8 q{1}, q{1}, q{2}", instruction, vector, spare);
  };
  if (bounds.least > INT8_MIN) apply("vmax", bounds.least);
  if (bounds.most < INT8_MAX) apply("vmin", bounds.most);
}

}  // namespace opwright::aot::helium
