// Windows that slide over the height and width of a batch of images.
#pragma once

#include "ops/arguments.h"

namespace opwright::ops {

enum class Channels { kFirst, kLast };

struct WindowAxis {
  int64_t input;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t padding;  // before the input
  int64_t output;

  // It may lie in the padding.
  int64_t source(int64_t place, int64_t tap) const {
    return place * stride + tap * dilation - padding;
  }
  bool holds(int64_t source) const { return source >= 0 && source < input; }
};

struct Window {
  // The first three attributes are strides, pads and dilations. Throws if they do not fit.
  Window(const Arguments& given, std::span<const int64_t> size,
         Channels channels = Channels::kFirst);

  // Calls visit(tap, element) for the taps of one place that are inside the input's plane.
  template <typename Visit>
  void for_each_tap(int64_t place, Visit visit) const {
    for (int64_t down = 0; down < rows.taps; ++down) {
      const int64_t row = rows.source(place / columns.output, down);
      for (int64_t across = 0; across < columns.taps && rows.holds(row); ++across) {
        const int64_t column = columns.source(place % columns.output, across);
        if (columns.holds(column))
          visit(down * columns.taps + across, row * columns.input + column);
      }
    }
  }

  int64_t input_plane() const { return rows.input * columns.input; }
  int64_t output_plane() const { return rows.output * columns.output; }
  int64_t taps() const { return rows.taps * columns.taps; }

  WindowAxis rows;
  WindowAxis columns;
};

}  // namespace opwright::ops
