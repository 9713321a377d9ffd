// Parameters of the kernels for Arm's DSP extension. Assembly loads a struct's fields in order.
#pragma once

#include <cstdint>

#include "firmware/kernels/window.h"

namespace opwright::firmware {

// From twice a rescaled sum to a byte.
struct ow_dsp_saturation {
  int32_t offset;
  int32_t ceiling;  // only where the bounds are not those of int8
};

struct ow_dsp_product {
  int32_t entry;  // the bytes of the unrolled loop that its first turn leaves out
  int32_t filter_bytes;
  int32_t operand_bytes;
  int32_t channels;
  ow_dsp_saturation saturation;
};

// A patch is what one pixel reads. Each of its rows is a run, filled up to whole words.
struct ow_dsp_convolution {
  ow_dsp_product product;
  ow_window window;
  int32_t pixels;
  int32_t run_bytes;
  int32_t gap;  // from the end of a run in the input to the next
  int32_t zero_point;
  // A patch is read in place if its corner's row and column are below these, and its offset too.
  int32_t inner_rows;
  int32_t inner_columns;
  int32_t inner_bytes;
  int32_t triple_columns;  // below it, so are the next two, and there is a third in that row
  // Offsets in the scratch, which starts with three widened patches.
  int32_t patches;
  int32_t results;
};

struct ow_dsp_residual {
  ow_dsp_convolution convolution;
  int32_t operand_is_coarser;
};

// A strip is what a row of the output reads of four channels: widened, and column by column.
struct ow_dsp_strip {
  int32_t end;    // as an offset in the scratch: where the window after the last would start
  int32_t first;  // likewise, the first column that is no padding
  int32_t read_bytes;
  int32_t input_channels;
  int32_t filter_bytes;
  int32_t output_channels;
  ow_dsp_saturation saturation;
};

// The scratch holds a pointer for each row of the filter, the strip, and a row of padding.
struct ow_dsp_depthwise {
  ow_dsp_strip strip;
  ow_window window;
  int32_t zero_point;
  int32_t padding;
  int32_t padding_bytes;
};

struct ow_dsp_pool {
  ow_window window;
  int32_t least;
  int32_t most;
};

}  // namespace opwright::firmware
