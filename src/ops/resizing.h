// Resize, along one axis. Its inputs are x, the new size, and three float64: the scale, and where
// the region of interest starts and ends.
#pragma once

#include "ops/arguments.h"

namespace opwright::ops {

struct Tap {
  size_t source;
  double weight;
};

struct Resizing {
  explicit Resizing(const Arguments& given);

  AroundAxis x;
  AroundAxis y;
  // For each place of the output. With none, it gets `filler`.
  std::vector<std::vector<Tap>> taps;
  double filler;
};

// Keys's kernel, whose slope at a distance of one is `slope`.
double cubic_weight(double distance, double slope);

}  // namespace opwright::ops
