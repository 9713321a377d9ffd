// Winograd's F(2, 3) and F(4, 3): a tile of the result from far fewer products than its taps.
#if defined(OPWRIGHT_SIMD_WINOGRAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPWRIGHT_SIMD_WINOGRAD_INL
#undef OPWRIGHT_SIMD_WINOGRAD_INL
#else
#define OPWRIGHT_SIMD_WINOGRAD_INL
#endif

#include "simd/layer_tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {

HWY_INLINE void to_points(Floats (&d)[4]) {
  const Floats first = hn::Sub(d[0], d[2]);
  const Floats sum = hn::Add(d[1], d[2]);
  d[3] = hn::Sub(d[3], d[1]);
  d[2] = hn::Sub(d[2], d[1]);
  d[1] = sum;
  d[0] = first;
}

HWY_INLINE void to_points(Floats (&d)[6]) {
  const Floats near_even = hn::NegMulAdd(splat(4), d[2], d[4]);
  const Floats near_odd = hn::NegMulAdd(splat(4), d[1], d[3]);
  const Floats far_even = hn::Sub(d[4], d[2]);
  const Floats far_odd = hn::Sub(d[3], d[1]);
  d[0] = hn::MulAdd(splat(4), hn::Sub(d[0], d[2]), far_even);
  d[5] = hn::NegMulAdd(splat(4), far_odd, hn::Sub(d[5], d[3]));
  d[1] = hn::Add(near_even, near_odd);
  d[2] = hn::Sub(near_even, near_odd);
  d[3] = hn::MulAdd(splat(2), far_odd, far_even);
  d[4] = hn::NegMulAdd(splat(2), far_odd, far_even);
}

// These leave their results in the first elements.
HWY_INLINE void from_points(Floats (&m)[4]) {
  m[0] = hn::Add(m[0], hn::Add(m[1], m[2]));
  m[1] = hn::Add(hn::Sub(m[1], m[2]), m[3]);
}

HWY_INLINE void from_points(Floats (&m)[6]) {
  const Floats near_even = hn::Add(m[1], m[2]);
  const Floats near_odd = hn::Sub(m[1], m[2]);
  const Floats far_even = hn::Add(m[3], m[4]);
  const Floats far_odd = hn::Sub(m[3], m[4]);
  m[0] = hn::Add(hn::Add(m[0], near_even), far_even);
  m[1] = hn::MulAdd(splat(2), far_odd, near_odd);
  m[2] = hn::MulAdd(splat(4), far_even, near_even);
  m[3] = hn::Add(hn::MulAdd(splat(8), far_odd, near_odd), m[5]);
}

template <size_t kTile>
class Winograd {
 public:
  static void run(const Images& images, const WinogradTiles& tiles, const Columns& columns) {
    Winograd(images, tiles, columns).run();
  }

 private:
  static constexpr size_t kSide = kTile + 2;
  static constexpr size_t kPoints = kSide * kSide;
  // A panel more, so that the tiles do not all fall into the same sets of the cache.
  static constexpr size_t kProductsStep = kPoints * kTileColumns + kPanel;

  // Of a tile's first pixel in the result.
  struct Corner {
    int64_t image;
    int64_t row;
    int64_t column;
  };

  Winograd(const Images& images, const WinogradTiles& tiles, const Columns& columns)
      : images_(images),
        count_(tiles.count),
        columns_(columns),
        zeros_(tiles.scratch),
        products_(zeros_ + images.channels) {
    constexpr auto kEdge = static_cast<int64_t>(kTile);
    const int64_t across = (images.columns.output + kEdge - 1) / kEdge;
    const int64_t down = (images.rows.output + kEdge - 1) / kEdge;
    std::fill_n(zeros_, images.channels, 0.0F);
    for (size_t i = 0; i < count_; ++i) {
      const auto number = static_cast<int64_t>(tiles.first + i);
      corners_[i] = {number / across / down, number / across % down * kEdge,
                     number % across * kEdge};
      points_[i] = products_ + count_ * kProductsStep + i * (kPoints * images.channels + kPanel);
    }
  }

  void run() {
    for (size_t i = 0; i < count_; ++i) transform_input(corners_[i], points_[i]);
    const size_t channels = images_.channels;
    for (size_t column = 0, width = 0; column < columns_.count; column += width) {
      const size_t vectors = vectors_for(kTileRows, columns_.count - column);
      width = vectors * kFloatLanes;
      const float* weights = columns_.weights + offset_in_panels(column, columns_.panel_step);
      const float* later = columns_.weights + offset_in_panels(column + width, columns_.panel_step);
      for (size_t point = 0; point < kPoints; ++point, weights += channels * kPanel) {
        const size_t offset = point * channels;
        const float* ahead = point + 1 < kPoints ? weights + channels * kPanel : later;
        multiply_down<kFloats>(
            {points_, &offset, 1, channels, weights, columns_.panel_step,
             reinterpret_cast<uintptr_t>(ahead), 0, products_ + point * kTileColumns, kProductsStep,
             nullptr, nullptr, 0, 0, false, kFloatLanes},
            count_, vectors);
      }
      for (size_t i = 0; i < count_; ++i)
        transform_output(corners_[i], products_ + i * kProductsStep, column, width);
    }
  }

  void transform_input(const Corner& corner, float* points) const {
    const size_t channels = images_.channels;
    const float* pixels[kSide][kSide];
    for (size_t i = 0; i < kPoints; ++i) {
      const int64_t row = corner.row + static_cast<int64_t>(i / kSide) - images_.rows.padding;
      const int64_t column =
          corner.column + static_cast<int64_t>(i % kSide) - images_.columns.padding;
      const bool is_inside =
          row >= 0 && row < images_.rows.input && column >= 0 && column < images_.columns.input;
      pixels[i / kSide][i % kSide] =
          is_inside
              ? images_.x +
                    ((corner.image * images_.rows.input + row) * images_.columns.input + column) *
                        channels
              : zeros_;
    }
    for (size_t channel = 0; channel < channels; channel += kFloatLanes) {
      Floats halfway[kSide][kSide];
      for (size_t across = 0; across < kSide; ++across) {
        Floats line[kSide];
        OW_EACH(down, kSide) line[down] = Float::load(pixels[down][across] + channel);
        to_points(line);
        OW_EACH(down, kSide) halfway[down][across] = line[down];
      }
      for (size_t down = 0; down < kSide; ++down) {
        Floats line[kSide];
        OW_EACH(across, kSide) line[across] = halfway[down][across];
        to_points(line);
        OW_EACH(across, kSide)
        Float::store(line[across], points + (down * kSide + across) * channels + channel);
      }
    }
  }

  void transform_output(const Corner& corner, const float* products, size_t column,
                        size_t width) const {
    const size_t rows = std::min<size_t>(kTile, images_.rows.output - corner.row);
    const size_t pixels = std::min<size_t>(kTile, images_.columns.output - corner.column);
    const size_t step = columns_.y_step;
    const size_t row_step = images_.columns.output * step;
    const size_t first = (corner.image * images_.rows.output + corner.row) * row_step +
                         corner.column * step + column;
    const Finish finish = columns_.finish.from(column, first);
    float* const y = columns_.y + first;
    for (size_t lane = 0; lane < width; lane += kFloatLanes) {
      Floats halfway[kTile][kSide];
      for (size_t across = 0; across < kSide; ++across) {
        Floats line[kSide];
        OW_EACH(down, kSide)
        line[down] = Float::load(products + (down * kSide + across) * kTileColumns + lane);
        from_points(line);
        OW_EACH(down, kTile) halfway[down][across] = line[down];
      }
      const Floats bias = finish.bias != nullptr ? Float::load(finish.bias + lane) : splat(0);
      for (size_t down = 0; down < rows; ++down) {
        Floats line[kSide];
        OW_EACH(across, kSide) line[across] = halfway[down][across];
        from_points(line);
        OW_EACH(across, kTile) {
          if (across >= pixels) break;
          const size_t at = down * row_step + across * step + lane;
          Floats value = hn::Add(line[across], bias);
          if (finish.residual != nullptr) value = hn::Add(value, Float::load(finish.residual + at));
          Float::store(clamp(value, finish.lowest, finish.highest), y + at);
        }
      }
    }
    for (size_t down = 0; down < rows && finish.activate != nullptr; ++down)
      finish.activate(y + down * row_step, y + down * row_step, step, pixels, width);
  }

  const Images& images_;
  size_t count_;
  const Columns& columns_;
  float* zeros_;
  float* products_;
  Corner corners_[kMostWinogradTiles];
  float* points_[kMostWinogradTiles];
};

}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
