// The loops around the Helium kernels. Layers share one copy of them, and pass it their kernels.

// Without `gather` a layer reads its input where it lies, and without `add` it has no residual.
struct ow_stage {
  void (*gather)(int8_t*, const int8_t*, int32_t, int32_t, int32_t);
  void (*filter)(const ow_length*, const int8_t*, const uint32_t*, int8_t*);
  void (*add)(const ow_length*, const int8_t*, const int8_t*, int8_t*);
  int32_t first_word;  // of the stream
};

// How many of first, first + step, ... lie below the limit, up to count.
inline int32_t ow_count_below(int32_t first, int32_t step, int32_t count, int32_t limit) {
  const int32_t below = first < limit ? (limit - first + step - 1) / step : 0;
  return below < count ? below : count;
}

inline void ow_fill_strip(const ow_tiling* tiling, const ow_stage* stage, const int8_t* image,
                          int32_t top, int32_t left, int32_t pixels, int8_t* strip) {
  const ow_window* window = &tiling->window;
  const int32_t passes = tiling->shares_columns ? 1 : window->x.filter;
  const int32_t step = tiling->shares_columns ? 1 : window->x.stride;
  const int32_t count =
      tiling->shares_columns ? (pixels - 1) * window->x.stride + window->x.filter : pixels;
  for (int32_t pass = 0; pass < passes; ++pass) {
    const int32_t first = left + pass * window->x.dilation;
    const int32_t before = ow_count_below(first, step, count, 0);
    const int32_t inside = ow_count_below(first, step, count, window->x.input) - before;
    for (int32_t tap = 0; tap < window->y.filter; ++tap) {
      const int32_t row = top + tap * window->y.dilation;
      if (row >= 0 && row < window->y.input && inside > 0) {
        const int32_t pixel = row % tiling->kept_rows * window->x.input + first + before * step;
        stage->gather(strip, image + pixel * window->input_channels, before, inside,
                      count - before - inside);
      } else {
        stage->gather(strip, image, count, 0, 0);
      }
      strip += tiling->slice_inputs;
    }
  }
}

inline void ow_run_row(const ow_tiling* tiling, const ow_stage* stage, const int8_t* image,
                       int32_t top, const uint32_t* stream, const int8_t* residual, int8_t* output,
                       int8_t* scratch) {
  const ow_window* window = &tiling->window;
  for (int32_t x = 0; x < window->x.output; x += tiling->tile_pixels) {
    const int32_t left = x * window->x.stride - window->x.before;
    const int32_t rest = window->x.output - x;
    const int32_t offset = x * window->output_channels;
    const ow_length pixels = {rest < tiling->tile_pixels ? rest : tiling->tile_pixels};
    int8_t* to = stage->add ? scratch + tiling->sums_offset : output + offset;
    for (int32_t slice = 0; slice < tiling->slices; ++slice) {
      const int8_t* from = image + slice * tiling->slice_inputs;
      if (stage->gather) {
        ow_fill_strip(tiling, stage, from, top, left, pixels.count, scratch);
        from = scratch;
      } else {
        from += (top % tiling->kept_rows * window->x.input + left) * window->input_channels;
      }
      stage->filter(&pixels, from, stream + slice * tiling->slice_words,
                    to + slice * tiling->slice_outputs);
    }
    if (stage->add) {
      const ow_length results = {pixels.count * window->output_channels};
      stage->add(&results, to, residual + offset, output + offset);
    }
  }
}

// One layer, or those of an ow_block. Each computes a row when the next one needs it.
OW_NOINLINE inline void ow_run_stages(const ow_tiling* tilings, const int8_t* input,
                                      const uint32_t* stream, const int8_t* residual,
                                      int8_t* output, int8_t* scratch, const ow_stage* stages,
                                      int32_t last) {
  const ow_window* first = &tilings->window;
  for (int32_t batch = 0; batch < first->batches; ++batch) {
    int32_t done[3] = {0, 0, 0};
    for (int32_t k = last; done[last] < tilings[last].window.y.output;) {
      const ow_tiling* tiling = tilings + k;
      const ow_axis* y = &tiling->window.y;
      const int32_t top = done[k] * y->stride - y->before;
      const int32_t row_bytes = tiling->window.x.output * tiling->window.output_channels;
      int8_t* to = output;
      if (k > 0 && done[k - 1] < y->input && done[k - 1] <= top + (y->filter - 1) * y->dilation) {
        --k;
        continue;
      }
      if (k < last)
        to = scratch + tiling[1].rows_offset + done[k] % tiling[1].kept_rows * row_bytes;
      ow_run_row(tiling, stages + k, k > 0 ? scratch + tiling->rows_offset : input, top,
                 stream + stages[k].first_word, residual, to, scratch);
      ++done[k];
      if (k < last) {
        ++k;
      } else {
        output += row_bytes;
        if (residual) residual += row_bytes;
      }
    }
    input += first->y.input * first->x.input * first->input_channels;
  }
}

template <auto Reduce>
void ow_pool_patches(const ow_window* window, const int8_t* input, int8_t* output) {
  for (int32_t batch = 0; batch < window->batches; ++batch) {
    for (int32_t y = 0; y < window->y.output; ++y) {
      const int32_t top = y * window->y.stride - window->y.before;
      const int32_t row = top < 0 ? 0 : top;
      for (int32_t x = 0; x < window->x.output; ++x) {
        const int32_t left = x * window->x.stride - window->x.before;
        const int32_t column = left < 0 ? 0 : left;
        const ow_patch patch = {ow_clamp(top + window->y.filter, 0, window->y.input) - row,
                                ow_clamp(left + window->x.filter, 0, window->x.input) - column};
        Reduce(&patch, input + (row * window->x.input + column) * window->input_channels, output);
        output += window->output_channels;
      }
    }
    input += window->y.input * window->x.input * window->input_channels;
  }
}
