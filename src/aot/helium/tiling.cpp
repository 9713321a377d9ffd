#include "aot/helium/tiling.h"

#include <algorithm>

#include "firmware/window.h"

namespace opwright::aot::helium {
namespace {

using namespace firmware;

// A strip is larger only if two pixels need that.
constexpr int64_t kStripBytes = 2048;
// Of the results that wait for a residual, likewise.
constexpr int64_t kSumsBytes = 512;

}  // namespace

TiledLayer::TiledLayer(Layer layer, bool has_residual)
    : layer_(std::move(layer)),
      window_(without_idle_steps(layer_.window)),
      has_residual_(has_residual),
      is_channelwise_(layer_.groups > 1 && layer_.groups == window_.input_channels &&
                      layer_.groups == window_.output_channels),
      is_padded_(is_padded(window_.y) || is_padded(window_.x)),
      needs_strip_(is_channelwise_ || is_padded_ || window_.y.filter > 1 ||
                   window_.x.dilation > 1 || (layer_.groups > 1 && window_.x.filter > 1)),
      shares_columns_(window_.x.dilation == 1 && window_.x.stride < window_.x.filter),
      slices_(is_channelwise_ ? 1 : layer_.groups),
      tile_pixels_(window_.x.output) {
  if (is_channelwise_) choose_slices();
  choose_tile();
}

ow_tiling TiledLayer::tiling(size_t stream_words) const {
  return {.window = window_,
          .tile_pixels = tile_pixels_,
          .slices = slices_,
          .slice_inputs = slice_inputs(),
          .slice_outputs = window_.output_channels / slices_,
          .slice_words = static_cast<int32_t>(stream_words / slices_),
          .shares_columns = shares_columns_ ? 1 : 0,
          .kept_rows = window_.y.input};
}

std::string TiledLayer::define_filter(Operation& operation, Stream& stream) const {
  const Run run = {.depth = static_cast<int32_t>(layer_.depth()),
                   .channels = window_.output_channels / slices_,
                   .input_step = needs_strip_ ? pixel_bytes()
                                              : int64_t{window_.x.stride} * window_.input_channels,
                   .output_step = window_.output_channels,
                   .has_pairs = window_.x.output > 1,
                   .has_single = window_.x.output % 2 == 1};
  const Filters filters = {[this](int32_t channel, int32_t i) { return weight(channel, i); },
                           layer_.folded_biases(), Requantiser(layer_)};
  const auto add_stream = is_channelwise_ ? add_depthwise_stream : add_product_stream;
  for (int32_t slice = 0; slice < slices_; ++slice)
    add_stream(stream, run, filters, slice * run.channels);
  return (is_channelwise_ ? define_depthwise : define_product)(operation, run, filters);
}

std::string TiledLayer::define_strip_filler(Operation& operation) const {
  if (!needs_strip_) return "NULL";
  return define_gather(
      operation,
      {.piece_bytes = slice_inputs(),
       .from_step = int64_t{shares_columns_ ? 1 : window_.x.stride} * window_.input_channels,
       .to_step = static_cast<int32_t>(shares_columns_ ? column_bytes() : pixel_bytes()),
       .padding = is_padded_ ? std::optional(layer_.input_zero_point) : std::nullopt});
}

bool TiledLayer::is_one_run() const {
  return !needs_strip_ && !has_residual_ && slices_ == 1 && window_.batches == 1 &&
         window_.y.output == 1;
}

size_t TiledLayer::strip_bytes() const {
  if (!needs_strip_) return 0;
  return bytes_for(tile_pixels_) + (is_channelwise_ ? kDepthwiseSlack : 0);
}

size_t TiledLayer::sums_bytes() const {
  return has_residual_ ? tile_pixels_ * window_.output_channels : 0;
}

size_t TiledLayer::lead() const {
  const bool reads_tile_first = has_residual_ || (needs_strip_ && slices_ == 1);
  if (reads_tile_first && window_.x.output % tile_pixels_ == 0)
    return lead_of(window_, 1, tile_pixels_);
  // The pixels that may be written while the first of them still reads.
  const size_t pending = reads_tile_first || slices_ > 1 ? tile_pixels_ : std::min(tile_pixels_, 2);
  return lead_of(window_, 1) + pending * window_.output_channels;
}

int64_t TiledLayer::pixel_bytes() const {
  return column_bytes() * (shares_columns_ ? window_.x.stride : window_.x.filter);
}

int64_t TiledLayer::bytes_for(int64_t pixels) const {
  return (pixels - 1) * pixel_bytes() + window_.x.filter * column_bytes();
}

// Channels are cut into equal slices of whole vectors, until a few pixels fit in the strip and a
// load can step from a tap to the next.
void TiledLayer::choose_slices() {
  constexpr int32_t kMostChannels = 127;
  constexpr int32_t kLeastChannels = 16;
  constexpr int32_t kFewPixels = 6;
  const int32_t channels = window_.input_channels;
  for (int32_t slices = 2; slices * kLeastChannels <= channels; ++slices) {
    if (slice_inputs() <= kMostChannels &&
        bytes_for(std::min(window_.x.output, kFewPixels)) <= kStripBytes)
      break;
    if (channels % (8 * slices) == 0) slices_ = slices;
  }
}

// The fewest tiles that fit, of about equal and even lengths.
void TiledLayer::choose_tile() {
  int64_t most = window_.x.output;
  if (needs_strip_) most = std::min(most, (kStripBytes - bytes_for(1)) / pixel_bytes() + 1);
  if (has_residual_) most = std::min(most, kSumsBytes / window_.output_channels);
  if (most == window_.x.output) return;
  const int64_t pairs = (window_.x.output + 1) / 2;
  const int64_t most_pairs = std::max<int64_t>(most / 2, 1);
  const int64_t tiles = (pairs + most_pairs - 1) / most_pairs;
  tile_pixels_ =
      static_cast<int32_t>(std::min<int64_t>(2 * ((pairs + tiles - 1) / tiles), window_.x.output));
}

// The index counts as a strip does: [column][row][input channel].
int8_t TiledLayer::weight(int32_t channel, int32_t index) const {
  const int32_t inputs = window_.input_channels / layer_.groups;
  const int32_t rows = window_.y.filter;
  const int64_t tap = index / inputs % rows * window_.x.filter + index / inputs / rows;
  return layer_
      .weights[layer_.is_depthwise ? tap * window_.output_channels + channel
                                   : channel * layer_.depth() + tap * inputs + index % inputs];
}

}  // namespace opwright::aot::helium
