// From a layer's 32-bit sums to its bytes, as ow_rescale and ow_clamp do it.
#pragma once

#include <span>

#include "aot/helium/code.h"
#include "firmware/layer.h"

namespace opwright::aot::helium {

// What a kernel reads in order: biases, weights and scales. It is stored as words, to be aligned.
class Stream {
 public:
  void add_byte(int32_t value);
  void add_word(int32_t value);
  const std::vector<uint32_t>& words() const { return words_; }

 private:
  std::vector<uint32_t> words_;
  size_t bytes_ = 0;
};

// vqrdmulh is ow_high_product. vrshl is ow_round_shift but for the ties of negative numbers, which
// it rounds upwards; taking 1 from each negative number first mends those and changes no other.
// That step is left out under a ReLU, where all that is negative is clamped to the same byte.
class Requantiser {
 public:
  explicit Requantiser(const firmware::Layer& layer);

  // For one call of `rescale`. A negative channel stands for a lane that is not stored.
  void add_scales(Stream& stream, std::span<const int32_t, 4> channels) const;
  // Rescales vectors of those four channels. It changes the vectors `spare` and `spare + 1`.
  void rescale(Code& code, std::initializer_list<int> sums, std::string_view stream,
               int spare) const;

  void set_zero_point(Code& code, std::string_view to) const;
  // The low bytes of the 16-bit lanes of `even` become the results of `even` and `odd` in turn.
  void narrow(Code& code, int even, int odd, std::string_view zero_point, int spare) const;

 private:
  std::vector<firmware::ow_scale> scales_;
  int32_t zero_point_;
  firmware::Bounds<int32_t> bounds_;
  bool shifts_all_right_;
};

// Of the bytes of `vector`. It does nothing for the bounds of int8.
void clamp_bytes(Code& code, int vector, firmware::Bounds<int32_t> bounds, int spare);

}  // namespace opwright::aot::helium
