// Runs an instruction on a core, and its reference on a plain copy of the core's UB.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include "aicore/launch.h"
#include "support/random.h"

namespace opwright::testing {

using aicore::Core;
using isa::Byte;

// Its parameter is a SIMD target.
class TwinMemory : public ::testing::TestWithParam<std::string> {
 protected:
  static constexpr uint32_t kBytes = 24 * 1024;

  void on_core(const std::function<void()>& body) {
    const std::function<void()> start = [&] {
      core_ = Core::current();
      core_->use_routines(simd::routines_for(GetParam()));
      real_ = core_->memory().reserve(OW_UB, kBytes).data;
      try {
        body();
      } catch (const Error& error) {
        ADD_FAILURE() << error.what();
      }
    };
    const auto entry = [](const void* function) {
      (*static_cast<const std::function<void()>*>(function))();
    };
    const ow_kernel_call call{"twin", entry, &start, 0, 1, OW_BLOCK_VECTOR};
    aicore::Launch(call, ThreadPool::shared()).execute();
  }

  Core& core() const { return *core_; }
  Byte* real() const { return real_; }
  Byte* twin() { return twin_.data(); }
  Random& random() { return random_; }

  static ow_span span(Byte* memory, uint32_t offset) {
    return {memory + offset, memory, memory + kBytes, OW_UB};
  }

  void fill(ow_type type) {
    auto& pool = pools_[type];
    if (pool.empty()) {
      const uint64_t bits = isa::bit_width(type);
      pool.resize(size_t{2} * kBytes);
      for (uint64_t at = 0; at < 8 * pool.size(); at += bits)
        isa::store_bits(pool.data(), at, bits, random_.element(type));
    }
    std::memcpy(real_, &pool[size_t{8} * random_.below(kBytes / 8)], kBytes);
    std::memcpy(twin_.data(), real_, kBytes);
  }

  ow_lanes any_lanes(uint32_t width) {
    const uint32_t repeats = random_.below(5);
    switch (random_.below(4)) {
      case 0:
        return {{random_.below(4 * width), 0}, 0, OW_LANES_COUNT};
      case 1:
        return {{width, 0}, repeats, OW_LANES_LEADING};
      case 2:
        return {{random_.below(width + 1), 0}, repeats, OW_LANES_LEADING};
      default:
        return {{random_.bits() >> random_.below(64), random_.one_in(2) ? random_.bits() : 0},
                repeats,
                OW_LANES_BITS};
    }
  }

  static isa::Lanes resolved(const ow_lanes& lanes, uint32_t width) {
    isa::MaskRegister mask;
    return isa::resolve_lanes(lanes, width, mask);
  }

  // Any two NaNs agree, and reals may be `units` apart in the last place.
  ::testing::AssertionResult agree(ow_type type, int64_t units = 0,
                                   bool zeros_differ = true) const {
    if (std::memcmp(real_, twin_.data(), kBytes) == 0) return ::testing::AssertionSuccess();
    const uint64_t bits = isa::bit_width(type);
    for (uint64_t at = 0; at < uint64_t{8} * kBytes; at += bits) {
      const uint64_t fast = isa::load_bits(real_, at, bits);
      const uint64_t plain = isa::load_bits(twin_.data(), at, bits);
      if (fast == plain) continue;
      if (isa::is_real(type)) {
        const float a = isa::real_value(type, fast);
        const float b = isa::real_value(type, plain);
        if ((std::isnan(a) && std::isnan(b)) || (a == b && !zeros_differ)) continue;
        if (std::abs(static_cast<int64_t>(fast - plain)) <= units) continue;
      }
      return ::testing::AssertionFailure()
             << isa::type_name(type) << " at byte " << at / 8 << " has the bits " << fast
             << ", and the reference " << plain;
    }
    return ::testing::AssertionSuccess();
  }

 private:
  Random random_;
  Core* core_ = nullptr;
  Byte* real_ = nullptr;
  std::vector<Byte> twin_ = std::vector<Byte>(kBytes);
  std::vector<Byte> pools_[OW_TYPE_COUNT];
};

#define OW_ON_EVERY_TARGET(Suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(Targets, Suite, ::testing::ValuesIn(simd::supported_targets()), \
                           [](const auto& test) { return test.param; })

}  // namespace opwright::testing
