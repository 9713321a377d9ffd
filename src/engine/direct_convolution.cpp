#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "engine/block_routines.h"
#include "engine/layers.h"

namespace opwright::engine {
namespace {

// The input and its padding, as far as any window reaches.
size_t padded_size(const simd::Slide& slide) {
  return std::max(slide.padding + slide.input,
                  (slide.output - 1) * slide.stride + (slide.taps - 1) * slide.dilation + 1);
}

simd::Factors factors_for(int32_t dtype) {
  if (dtype == OW_DTYPE_FLOAT32) return simd::kFloats;
  return simd::layer_kernels().multiply[simd::kPairs] != nullptr ? simd::kPairs
                                                                 : simd::kPairsOfWeights;
}

class Direct {
 public:
  Direct(const simd::Images& images, size_t batch, const ops::Packing& packing, int threads)
      : images_(images),
        batch_(batch),
        threads_(threads),
        factors_(factors_for(packing.dtype)),
        height_(padded_size(images.rows)),
        width_(padded_size(images.columns)),
        pixel_words_(images.channels / (factors_ == simd::kPairs ? 2 : 1)),
        groups_(packing.groups),
        outputs_(packing.outputs),
        run_length_(packing.inputs / (factors_ == simd::kFloats ? 1 : 2)),
        panel_step_(run_length_ * packing.taps * simd::kPanel),
        grid_(batch * images.rows.output * images.columns.output,
              groups_ > 1 ? kRowsForGroups : rows_for_cache(run_length_ * packing.taps), outputs_,
              1, threads) {
    // The taps of one row are one run where nothing lies between them.
    const int64_t together = groups_ == 1 && images.columns.dilation == 1 ? images.columns.taps : 1;
    run_length_ *= together;
    for (int64_t tap = 0; tap < packing.taps; tap += together) {
      run_offsets_.push_back((tap / images.columns.taps * images.rows.dilation * width_ +
                              tap % images.columns.taps * images.columns.dilation) *
                             pixel_words_);
    }
  }

  // For a copy of the input that is padded, or in bfloat16.
  size_t workspace_bytes() const {
    const bool is_padded = height_ != static_cast<size_t>(images_.rows.input) ||
                           width_ != static_cast<size_t>(images_.columns.input);
    if (!is_padded && factors_ != simd::kPairs) return 0;
    return bytes_of(
        OW_DTYPE_FLOAT32,
        std::array<int64_t, 4>{static_cast<int64_t>(batch_), static_cast<int64_t>(height_),
                               static_cast<int64_t>(width_), static_cast<int64_t>(pixel_words_)});
  }

  void operator()(const LayerData& data) const {
    if (data.workspace != nullptr) stage(data);
    parallel_for(threads_, grid_.parts(), [&](size_t index) { multiply(data, grid_[index]); });
  }

 private:
  // One group reads only a line or two of each pixel, and those lines share few sets of the cache.
  static constexpr size_t kRowsForGroups = 5 * simd::kTileRows;

  static size_t rows_for_cache(size_t depth) {
    constexpr size_t kCachedWords = size_t{64} * 1024;
    return std::min(kCachedWords / std::min<size_t>(depth, simd::layer_kernels().most_terms),
                    kMostRowsOfPart);
  }

  void stage(const LayerData& data) const {
    const size_t pixels = batch_ * height_ * width_;
    const size_t parts = threads_ > 1 ? 2 * threads_ : 1;
    const simd::Map narrow =
        factors_ == simd::kPairs ? conversion_for(OW_DTYPE_BFLOAT16, OW_DTYPE_FLOAT32) : nullptr;
    parallel_for(threads_, parts, [&](size_t part) {
      for (size_t at = pixels * part / parts, end = pixels * (part + 1) / parts, count = 0;
           at < end; at += count) {
        const auto row = static_cast<int64_t>(at / width_ % height_) - images_.rows.padding;
        const auto column = static_cast<int64_t>(at % width_) - images_.columns.padding;
        const bool is_inside =
            row >= 0 && row < images_.rows.input && column >= 0 && column < images_.columns.input;
        count = std::min<size_t>(end - at, is_inside    ? images_.columns.input - column
                                           : column < 0 ? -column
                                                        : width_ - at % width_);
        float* to = data.workspace + at * pixel_words_;
        if (!is_inside) {
          std::fill_n(to, count * pixel_words_, 0.0F);
          continue;
        }
        const float* from =
            data.x +
            ((at / width_ / height_ * images_.rows.input + row) * images_.columns.input + column) *
                images_.channels;
        if (narrow != nullptr) narrow(to, from, from, count * images_.channels);
        if (narrow == nullptr) std::copy_n(from, count * pixel_words_, to);
      }
    });
  }

  void multiply(const LayerData& data, const Grid::Part& part) const {
    const float* x = data.workspace != nullptr ? data.workspace : data.x;
    const size_t across = images_.columns.output;
    const size_t down = images_.rows.output;
    const float* starts[kMostRowsOfPart];
    for (size_t i = 0, line = part.row / across, column = part.row % across; i < part.rows;
         ++line, column = 0) {
      const float* first =
          x + (line / down * height_ + line % down * images_.rows.stride) * width_ * pixel_words_;
      for (; i < part.rows && column < across; ++column)
        starts[i++] = first + column * images_.columns.stride * pixel_words_;
    }
    for (size_t group = 0; group < groups_; ++group) {
      for (size_t i = 0; i < part.rows && group > 0; ++i) starts[i] += pixel_words_ / groups_;
      const size_t channel = group * outputs_ + part.column;
      const size_t first = part.row * groups_ * outputs_ + channel;
      const size_t panel = group * parts_of(outputs_, simd::kPanel) + part.column / simd::kPanel;
      simd::layer_kernels().multiply[factors_](
          {starts, part.rows, run_offsets_.data(), run_offsets_.size(), run_length_},
          {data.weights + panel * panel_step_, panel_step_, part.columns, data.y + first,
           groups_ * outputs_, data.finish.from(channel, first)});
    }
  }

  simd::Images images_;
  size_t batch_;
  int threads_;
  simd::Factors factors_;
  size_t height_;  // with the padding
  size_t width_;
  size_t pixel_words_;
  size_t groups_;
  size_t outputs_;  // of a group
  size_t run_length_;
  size_t panel_step_;
  Grid grid_;
  std::vector<size_t> run_offsets_;
};

}  // namespace

LayerKernel direct_convolution(const simd::Images& images, size_t batch,
                               const ops::Packing& packing, int threads) {
  Direct direct(images, batch, packing, threads);
  const size_t bytes = direct.workspace_bytes();
  return {std::move(direct), bytes};
}

}  // namespace opwright::engine
