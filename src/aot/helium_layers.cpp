// Cuts a layer into the tiles and slices of kernels/helium_tiles.h, and picks its kernels.
#include <algorithm>

#include "aot/helium_kernels.h"
#include "aot/kernels/helium_tiles.h"
#include "firmware/kernels/bytes.h"
#include "firmware/window.h"

namespace opwright::aot::helium {
namespace {

using namespace firmware;

// A strip is larger only if two pixels need that.
constexpr int64_t kStripBytes = 2048;
// Of the results that wait for a residual, likewise.
constexpr int64_t kSumsBytes = 512;

bool is_pointwise(const ow_axis& axis) {
  return axis.filter == 1 && axis.input == axis.output && !is_padded(axis);
}

// The same layer with rows that are as long as they can be. Its weights keep their order.
ow_window with_long_rows(ow_window window) {
  constexpr ow_axis kPoint = {1, 1, 1, 1, 1, 0};
  for (ow_axis* axis : {&window.y, &window.x}) {
    if (axis->filter == 1) axis->dilation = 1;
    if (axis->output == 1) axis->stride = 1;
  }
  if (is_pointwise(window.y) && is_pointwise(window.x)) {
    const int32_t pixels = window.batches * window.y.input * window.x.input;
    return {1, kPoint, {pixels, pixels, 1, 1, 1, 0}, window.input_channels, window.output_channels};
  }
  if (is_pointwise(window.x) && window.x.input == 1) std::swap(window.x, window.y);
  return window;
}

class TiledLayer {
 public:
  TiledLayer(const Layer& layer, bool has_residual)
      : layer_(layer),
        window_(with_long_rows(layer.window)),
        has_residual_(has_residual),
        is_channelwise_(layer.groups > 1 && layer.groups == window_.input_channels &&
                        layer.groups == window_.output_channels),
        is_padded_(is_padded(window_.y) || is_padded(window_.x)),
        needs_strip_(is_channelwise_ || is_padded_ || window_.y.filter > 1 ||
                     window_.x.dilation > 1 || (layer.groups > 1 && window_.x.filter > 1)),
        shares_columns_(window_.x.dilation == 1 && window_.x.stride < window_.x.filter),
        slices_(is_channelwise_ ? 1 : layer.groups),
        tile_pixels_(window_.x.output) {
    if (is_channelwise_) choose_slices();
    choose_tile();
  }

  // The residual's operand is not present if there is none.
  void call(Operation& operation, const Tensor& operand, const std::string& add,
            const Tensor& output) const {
    const Run run = this->run();
    const Filters filters = {[this](int32_t channel, int32_t i) { return weight(channel, i); },
                             layer_.folded_biases(), Requantiser(layer_)};
    Stream stream;
    for (int32_t slice = 0; slice < slices_; ++slice) {
      (is_channelwise_ ? add_depthwise_stream : add_product_stream)(stream, run, filters,
                                                                    slice * run.channels);
    }
    const Tensor constants = operation.constant("biases, weights and scales", stream.words());
    const std::string filter =
        (is_channelwise_ ? define_depthwise : define_product)(operation, run, filters);
    const Tensor& input = operation.input(0);
    if (is_one_run())
      return operation.call({filter}, ow_length{tile_pixels_},
                            {in(input), in(constants), out(output)});

    const int64_t strip = needs_strip_ ? strip_bytes(tile_pixels_) + kDepthwiseSlack : 0;
    const int64_t scratch = strip + (has_residual_ ? tile_pixels_ * window_.output_channels : 0);
    const ow_tiling tiling = {
        window_,         tile_pixels_,
        slices_,         slice_inputs(),
        run.channels,    static_cast<int32_t>(stream.words().size() / slices_),
        shares_columns_, static_cast<int32_t>(strip)};
    operation.call({fmt::format("ow_tiles<{}, {}, {}>",
                                needs_strip_ ? define_gather(operation, gather()) : "0", filter,
                                has_residual_ ? add : "0")},
                   tiling,
                   {in(input), in(constants), in(operand), out(output),
                    out(scratch > 0 ? operation.scratch(scratch) : Tensor())});
  }

  // How far before the input the output must start.
  size_t lead() const {
    const bool reads_tile_first = has_residual_ || (needs_strip_ && slices_ == 1);
    if (reads_tile_first && window_.x.output % tile_pixels_ == 0)
      return lead_of(window_, 1, tile_pixels_);
    const int64_t pending =
        reads_tile_first || slices_ > 1 ? tile_pixels_ : std::min(tile_pixels_, 2);
    return lead_of(window_, 1) + pending * window_.output_channels;
  }

 private:
  int32_t slice_inputs() const { return window_.input_channels / slices_; }
  int64_t column_bytes() const { return int64_t{window_.y.filter} * slice_inputs(); }
  int64_t pixel_bytes() const {
    return column_bytes() * (shares_columns_ ? window_.x.stride : window_.x.filter);
  }
  int64_t strip_bytes(int64_t pixels) const {
    return (pixels - 1) * pixel_bytes() + window_.x.filter * column_bytes();
  }

  bool is_one_run() const {
    return !needs_strip_ && !has_residual_ && slices_ == 1 && window_.batches == 1 &&
           window_.y.output == 1;
  }

  // Channels are cut into equal slices of whole vectors, until a few pixels fit in the strip and a
  // load can step from a tap to the next.
  void choose_slices() {
    constexpr int32_t kMostChannels = 127;
    constexpr int32_t kLeastChannels = 16;
    constexpr int32_t kFewPixels = 6;
    const int32_t channels = window_.input_channels;
    for (int32_t slices = 2; slices * kLeastChannels <= channels; ++slices) {
      if (slice_inputs() <= kMostChannels &&
          strip_bytes(std::min(window_.x.output, kFewPixels)) <= kStripBytes)
        break;
      if (channels % (8 * slices) == 0) slices_ = slices;
    }
  }

  // The fewest tiles that fit, of about equal and even lengths.
  void choose_tile() {
    int64_t most = window_.x.output;
    if (needs_strip_) most = std::min(most, (kStripBytes - strip_bytes(1)) / pixel_bytes() + 1);
    if (has_residual_) most = std::min(most, kSumsBytes / window_.output_channels);
    if (most == window_.x.output) return;
    const int64_t pairs = (window_.x.output + 1) / 2;
    const int64_t most_pairs = std::max<int64_t>(most / 2, 1);
    const int64_t tiles = (pairs + most_pairs - 1) / most_pairs;
    tile_pixels_ = static_cast<int32_t>(
        std::min<int64_t>(2 * ((pairs + tiles - 1) / tiles), window_.x.output));
  }

  Run run() const {
    return {static_cast<int32_t>(layer_.depth()),
            window_.output_channels / slices_,
            needs_strip_ ? pixel_bytes() : int64_t{window_.x.stride} * window_.input_channels,
            window_.output_channels,
            window_.x.output > 1,
            window_.x.output % 2 == 1};
  }

  Gather gather() const {
    return {slice_inputs(),
            int64_t{shares_columns_ ? 1 : window_.x.stride} * window_.input_channels,
            static_cast<int32_t>(shares_columns_ ? column_bytes() : pixel_bytes()),
            is_padded_ ? std::optional(layer_.input_zero_point) : std::nullopt};
  }

  // The index counts as a strip does: [column][row][input channel].
  int8_t weight(int32_t channel, int32_t index) const {
    const int32_t inputs = window_.input_channels / layer_.groups;
    const int32_t rows = window_.y.filter;
    const int64_t tap = index / inputs % rows * window_.x.filter + index / inputs / rows;
    return layer_
        .weights[layer_.is_depthwise ? tap * window_.output_channels + channel
                                     : channel * layer_.depth() + tap * inputs + index % inputs];
  }

  const Layer& layer_;
  ow_window window_;
  bool has_residual_;
  bool is_channelwise_;  // each output channel reads its own input channel; else a slice is a group
  bool is_padded_;
  bool needs_strip_;
  bool shares_columns_;
  int32_t slices_;
  int32_t tile_pixels_;
};

}  // namespace

bool lower_layer(Operation& operation) {
  if (!is_plain_int8_layer(operation)) return false;
  const Layer layer = layer_of(operation);
  const std::optional<Residual> residual = residual_of(operation);
  const TiledLayer tiled(layer, residual.has_value());
  if (residual) {
    operation.absorb_follower();
    tiled.call(operation, residual->operand, define_add(operation, residual->sum),
               residual->output);
    if (residual->operand.buffer != operation.input(0).buffer)
      operation.may_overwrite(residual->operand);
  } else {
    tiled.call(operation, {}, {}, operation.output());
  }
  operation.may_trail(operation.input(0), tiled.lead());
  operation.count_multiplies(layer.multiplies());
  return true;
}

}  // namespace opwright::aot::helium
