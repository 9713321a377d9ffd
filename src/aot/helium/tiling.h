// Cuts a layer into the tiles and slices of kernels/helium_tiles.h, and picks its kernels.
#pragma once

#include "aot/helium/kernels.h"
#include "aot/kernels/helium_tiles.h"

namespace opwright::aot::helium {

class TiledLayer {
 public:
  TiledLayer(firmware::Layer layer, bool has_residual);

  // Its offsets are zero, and it keeps all rows.
  firmware::ow_tiling tiling(size_t stream_words) const;
  // Adds its constants to the stream, and returns the kernel that reads them.
  std::string define_filter(firmware::Operation& operation, Stream& stream) const;
  // "NULL" if it needs no strip.
  std::string define_strip_filler(firmware::Operation& operation) const;

  // Whether one call of the filter does it all.
  bool is_one_run() const;
  size_t strip_bytes() const;
  size_t sums_bytes() const;
  // How far before its input its output must start.
  size_t lead() const;

 private:
  int32_t slice_inputs() const { return window_.input_channels / slices_; }
  int64_t column_bytes() const { return int64_t{window_.y.filter} * slice_inputs(); }
  int64_t pixel_bytes() const;
  int64_t bytes_for(int64_t pixels) const;
  void choose_slices();
  void choose_tile();
  int8_t weight(int32_t channel, int32_t index) const;

  firmware::Layer layer_;
  firmware::ow_window window_;
  bool has_residual_;
  bool is_channelwise_;  // each output channel reads its own input channel; else a slice is a group
  bool is_padded_;
  bool needs_strip_;
  bool shares_columns_;
  int32_t slices_;
  int32_t tile_pixels_;
};

}  // namespace opwright::aot::helium
