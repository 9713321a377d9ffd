#pragma once

#include "firmware/kernels/window.h"

namespace opwright::firmware {

// A layer is computed in tiles, which are parts of an output row, and each tile in slices of
// channels. What a slice reads is first copied to a strip, as [column][filter row][channel] with
// its padding, so that the window of each pixel is one run of bytes.
struct ow_tiling {
  ow_window window;
  int32_t tile_pixels;
  int32_t slices;
  int32_t slice_inputs;
  int32_t slice_outputs;
  int32_t slice_words;     // of the stream
  int32_t shares_columns;  // else each pixel has its own in the strip
  int32_t kept_rows;       // of its input: row y lies at y % kept_rows
  int32_t rows_offset;     // in the scratch, of those rows, if a layer of its block writes them
  int32_t sums_offset;     // in the scratch, of a tile that waits for its residual
};

// The layers of a residual block take turns, so only a few rows exist of what lies between them.
struct ow_block {
  ow_tiling layers[3];
};

// The part of a pool's window that lies in the image.
struct ow_patch {
  int32_t rows;
  int32_t columns;
};

}  // namespace opwright::firmware
