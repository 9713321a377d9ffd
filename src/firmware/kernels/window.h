#pragma once

#include <cstdint>

namespace opwright::firmware {

// Output y reads the inputs at y * stride - before + k * dilation, for k below filter.
struct ow_axis {
  int32_t input;
  int32_t output;
  int32_t filter;
  int32_t stride;
  int32_t dilation;
  int32_t before;
};

struct ow_window {
  int32_t batches;
  ow_axis y;
  ow_axis x;
  int32_t input_channels;
  int32_t output_channels;
};

}  // namespace opwright::firmware
