#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "opwright/isa/elements.h"

namespace opwright::testing {

// Gives the same sequence on every run.
class Random {
 public:
  uint64_t bits() { return engine_(); }
  uint32_t below(uint32_t end) { return static_cast<uint32_t>(bits() % end); }
  bool one_in(uint32_t chances) { return below(chances) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<uint32_t>(choices.size()))];
  }

  // Mostly ordinary numbers, with ties, edge cases and arbitrary patterns among them.
  uint64_t element(ow_type type) {
    const uint64_t any = bits() & isa::low_bits(isa::bit_width(type));
    if (one_in(16)) return any;
    const auto small = static_cast<int>(below(81)) - 40;
    if (!isa::is_real(type)) return one_in(2) ? any : small & isa::low_bits(isa::bit_width(type));
    if (one_in(16)) {
      return isa::real_bits(
          type, pick({0.0F, -0.0F, INFINITY, -INFINITY, NAN, 65504.0F, 65520.0F, 6e-8F, 1e-40F,
                      0x1p31F, -0x1p31F, 2049.0F, 1.00390625F, 0.49999997F, 88.8F, -100.0F}));
    }
    const float fraction = one_in(2) ? 0 : static_cast<float>(below(1 << 20)) * 0x1p-20F;
    return isa::real_bits(type, static_cast<float>(small) / 2 + fraction);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace opwright::testing
