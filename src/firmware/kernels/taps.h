#pragma once

#include "firmware/kernels/window.h"

namespace opwright::firmware {

// Those of a filter's taps along one axis that lie within the input.
struct ow_taps {
  int32_t first;
  int32_t count;
  int32_t input;  // where the first one reads
};

inline ow_taps ow_taps_of(const ow_axis* axis, int32_t output) {
  ow_taps taps = {0, axis->filter, output * axis->stride - axis->before};
  for (; taps.count > 0 && taps.input < 0; --taps.count, ++taps.first) taps.input += axis->dilation;
  while (taps.count > 0 && taps.input + (taps.count - 1) * axis->dilation >= axis->input)
    --taps.count;
  return taps;
}

}  // namespace opwright::firmware
