#pragma once

#include <algorithm>
#include <utility>

#include "simd/routines.h"

namespace opwright::aicore {

// On the chip the next tile is copied in while this one is computed. Here it is fetched into the
// cache meanwhile, on the guess that it lies right behind this one.
class ReadAhead {
 public:
  void on_copy_in(const unsigned char* source, size_t bytes) {
    if (!is_collecting_) ahead_.count = 0;
    is_collecting_ = true;
    if (ahead_.count < simd::Lookahead::kMaxRanges)
      ahead_.ranges[ahead_.count++] = {source + bytes, bytes};
  }

  // A little at a time, since the CPU drops or stalls on more fetches than it has room for.
  void on_compute(size_t bytes) {
    is_collecting_ = false;
    size_t budget = std::min(bytes / kComputedPerFetched, kLargestBurst);
    for (size_t i = 0; i < ahead_.count && budget > 0; ++i) {
      simd::Lookahead::Range& range = ahead_.ranges[i];
      const size_t part = std::min(budget, range.bytes);
      for (size_t at = 0; at < part; at += 64) __builtin_prefetch(range.start + at, 0, 2);
      range = {range.start + part, range.bytes - part};
      budget -= part;
    }
  }

  // What is left, for a copy out to fetch as it goes.
  simd::Lookahead take() { return std::exchange(ahead_, {}); }

 private:
  static constexpr size_t kComputedPerFetched = 8;
  static constexpr size_t kLargestBurst = 4096;

  simd::Lookahead ahead_{};
  bool is_collecting_ = false;
};

}  // namespace opwright::aicore
