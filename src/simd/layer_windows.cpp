// Windows in which each channel keeps to itself: depthwise convolutions and pools.
#include <algorithm>

#include "simd/layers.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/layer_windows.cpp"
#include <hwy/foreach_target.h>
#include "simd/layer_tiles-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

enum Kind { kWeighs, kTakesLargest, kAverages };

// The taps of one place that lie inside the input.
struct Taps {
  Taps(const Slide& slide, int64_t place)
      : source(place * slide.stride - slide.padding), end(slide.taps) {
    for (; first < end && source < 0; source += slide.dilation) ++first;
    while (end > first && source + (end - 1 - first) * slide.dilation >= slide.input) --end;
  }

  int64_t count() const { return end - first; }

  int64_t source;  // of the first
  int64_t first = 0;
  int64_t end;
};

// Neighbouring pixels of a row, which have the same taps.
struct Patch {
  const float* x;
  size_t pixel_step;
  size_t across_step;
  size_t down_step;
  size_t across;
  size_t down;
  const float* weights;
  size_t weights_down_step;
  float* y;
};

template <bool kIsWhole>
HWY_INLINE Floats load(const float* from, size_t lanes) {
  return kIsWhole ? Float::load(from) : load_some<Float>(from, lanes);
}

template <Kind kKind, size_t kPixels, size_t kVectors, bool kIsWhole>
HWY_INLINE void slide_over(const Patch& patch, const Columns& columns, size_t channel) {
  const size_t lanes = columns.count - channel;
  const Finish& finish = columns.finish;
  Floats sums[kPixels][kVectors];
  OW_EACH(v, kVectors) {
    const Floats start = finish.bias != nullptr
                             ? load<kIsWhole>(finish.bias + channel + v * kFloatLanes, lanes)
                             : splat(kKind == kTakesLargest ? -kInfinity : 0);
    OW_EACH(pixel, kPixels) sums[pixel][v] = start;
  }
  for (size_t down = 0; down < patch.down; ++down) {
    const float* x = patch.x + down * patch.down_step + channel;
    const size_t first_weight =
        down * patch.weights_down_step + offset_in_panels(channel, columns.panel_step);
#pragma GCC unroll 1
    for (size_t across = 0; across < patch.across; ++across, x += patch.across_step) {
      OW_EACH(v, kVectors) {
        const Floats weight =
            kKind == kWeighs ? Float::load(patch.weights + first_weight + across * kPanel +
                                           offset_in_panels(v * kFloatLanes, columns.panel_step))
                             : splat(0);
        OW_EACH(pixel, kPixels) {
          const Floats value =
              load<kIsWhole>(x + pixel * patch.pixel_step + v * kFloatLanes, lanes);
          Floats& sum = sums[pixel][v];
          if constexpr (kKind == kWeighs) sum = hn::MulAdd(value, weight, sum);
          if constexpr (kKind == kAverages) sum = hn::Add(value, sum);
          if constexpr (kKind == kTakesLargest) sum = larger_or_nan(value, sum);
        }
      }
    }
  }
  const float lowest = finish.lowest;
  const float highest = finish.highest;
  const size_t y_step = columns.y_step;
  OW_EACH(pixel, kPixels) OW_EACH(v, kVectors) {
    Floats sum = sums[pixel][v];
    if constexpr (kKind == kWeighs) sum = clamp(sum, lowest, highest);
    if constexpr (kKind == kAverages)
      sum = hn::Div(sum, splat(static_cast<float>(patch.down * patch.across)));
    float* to = patch.y + pixel * y_step + channel + v * kFloatLanes;
    kIsWhole ? Float::store(sum, to) : store_some<Float>(sum, to, lanes);
  }
}

// The copies are of what no store can then change.
template <Kind kKind, size_t kPixels>
HWY_NOINLINE void all_channels(const Patch& given_patch, const Columns& given_columns) {
  const Patch patch = given_patch;
  const Columns columns = given_columns;
  constexpr size_t kVectors = kPixels == 1 ? 4 : 2;
  size_t channel = 0;
  for (; channel + kVectors * kFloatLanes <= columns.count; channel += kVectors * kFloatLanes)
    slide_over<kKind, kPixels, kVectors, true>(patch, columns, channel);
  for (; channel + kFloatLanes <= columns.count; channel += kFloatLanes)
    slide_over<kKind, kPixels, 1, true>(patch, columns, channel);
  if (channel < columns.count) slide_over<kKind, kPixels, 1, false>(patch, columns, channel);
}

template <Kind kKind>
void one_row(const Images& images, int64_t row, const Columns& columns) {
  constexpr int64_t kTogether = 4;
  const Slide& slide = images.columns;
  const Taps down(images.rows, row);
  const size_t row_step = slide.input * images.channels;
  for (int64_t place = 0, count = 0; place < slide.output; place += count) {
    const Taps across(slide, place);
    const bool is_inner = across.count() == slide.taps && place + kTogether <= slide.output &&
                          Taps(slide, place + kTogether - 1).count() == slide.taps;
    const bool is_empty = across.count() == 0 || down.count() == 0;
    const Patch patch = {
        is_empty ? images.x : images.x + down.source * row_step + across.source * images.channels,
        slide.stride * images.channels,
        slide.dilation * images.channels,
        images.rows.dilation * row_step,
        static_cast<size_t>(across.count()),
        static_cast<size_t>(down.count()),
        kKind == kWeighs ? columns.weights + (down.first * slide.taps + across.first) * kPanel
                         : nullptr,
        slide.taps * kPanel,
        columns.y + place * columns.y_step};
    count = is_inner ? kTogether : 1;
    is_inner ? all_channels<kKind, kTogether>(patch, columns)
             : all_channels<kKind, 1>(patch, columns);
  }
  if (columns.finish.activate != nullptr)
    columns.finish.activate(columns.y, columns.y, 0, 1, slide.output * columns.y_step);
}

void fill_table(LayerKernels& kernels) {
  kernels.depthwise = &one_row<kWeighs>;
  kernels.max_pool = &one_row<kTakesLargest>;
  kernels.average_pool = &one_row<kAverages>;
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_layer_windows(LayerKernels& kernels) { HWY_DYNAMIC_DISPATCH(fill_table)(kernels); }
}  // namespace opwright::simd
#endif
