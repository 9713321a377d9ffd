// Convolutions as products of the filters with three patches at a time.

struct ow_dsp_corner {
  const int8_t* image;
  int32_t row;
  int32_t column;
};

struct ow_dsp_runs {
  const int8_t* starts[3];
  int32_t gaps[3];
};

// Interleaves three patches as pairs of int16.
__attribute__((naked)) inline void ow_dsp_widen(const ow_dsp_runs* runs __attribute__((unused)),
                                                int32_t count __attribute__((unused)),
                                                int32_t run_bytes __attribute__((unused)),
                                                int8_t* to __attribute__((unused))) {
  __asm__(
      "push {r2, r4-r11, lr}\n"
      "ldm r0!, {r10-r12}\n"
      "1:\n"
      "ldr r7, [r10], #4\n"
      "ldr r8, [r11], #4\n"
      "ldr r9, [r12], #4\n"
      "sxtb16 r4, r7\n"
      "sxtb16 r5, r8\n"
      "sxtb16 r6, r9\n"
      "sxtb16 r7, r7, ror #8\n"
      "sxtb16 r8, r8, ror #8\n"
      "sxtb16 r9, r9, ror #8\n"
      "stm r3!, {r4-r9}\n"
      "subs r2, #4\n"
      "bne 1b\n"
      "subs r1, #1\n"
      "it eq\n"
      "popeq {r2, r4-r11, pc}\n"
      "ldm r0, {r4-r6}\n"
      "add r10, r4\n"
      "add r11, r5\n"
      "add r12, r6\n"
      "ldr r2, [sp]\n"
      "b 1b\n");
}

// For a patch that meets the padding, or whose rows are not runs of the input.
OW_NOINLINE inline void ow_dsp_copy_patch(const ow_dsp_convolution* p, const int8_t* image,
                                          int32_t top, int32_t left, int8_t* to) {
  const ow_window* w = &p->window;
  const int32_t channels = w->input_channels;
  const int32_t first = left < 0 ? (w->x.dilation - 1 - left) / w->x.dilation : 0;
  const int32_t inside = (w->x.input - left + w->x.dilation - 1) / w->x.dilation;
  const int32_t end = inside < w->x.filter ? inside : w->x.filter;
  const int32_t together = w->x.dilation == 1 ? end - first : 1;
  memset(to, p->zero_point, (size_t)(w->y.filter * p->run_bytes));
  for (int32_t y = 0; y < w->y.filter; ++y, top += w->y.dilation, to += p->run_bytes) {
    if (top < 0 || top >= w->y.input) continue;
    for (int32_t x = first; x < end; x += together)
      memcpy(to + x * channels, image + (top * w->x.input + left + x * w->x.dilation) * channels,
             (size_t)(together * channels));
  }
}

// Widens the next `count` patches, and repeats the first to make three.
OW_NOINLINE inline void ow_dsp_gather_any(const ow_dsp_convolution* p, ow_dsp_corner* corner,
                                          int32_t count, int8_t* scratch) {
  const ow_window* w = &p->window;
  const int32_t line = w->x.input * w->input_channels;
  const int32_t column_end = w->x.output * w->x.stride - w->x.before;
  int32_t row = corner->row;
  int32_t column = corner->column;
  ow_dsp_runs runs;
  int32_t i = 0;
  do {
    const uint32_t offset = (uint32_t)row * line + (uint32_t)column * w->input_channels;
    if ((uint32_t)row < (uint32_t)p->inner_rows && (uint32_t)column < (uint32_t)p->inner_columns &&
        offset < (uint32_t)p->inner_bytes) {
      runs.starts[i] = corner->image + offset;
      runs.gaps[i] = p->gap;
    } else {
      int8_t* patch = scratch + p->patches + i * w->y.filter * p->run_bytes;
      ow_dsp_copy_patch(p, corner->image, row, column, patch);
      runs.starts[i] = patch;
      runs.gaps[i] = 0;
    }
    column += w->x.stride;
    if (column != column_end) continue;
    column = -w->x.before;
    row += w->y.stride;
    if (row != w->y.output * w->y.stride - w->y.before) continue;
    row = -w->y.before;
    corner->image += w->y.input * line;
  } while (++i < count);
  for (; i < 3; ++i) {
    runs.starts[i] = runs.starts[0];
    runs.gaps[i] = runs.gaps[0];
  }
  corner->row = row;
  corner->column = column;
  ow_dsp_widen(&runs, w->y.filter, p->run_bytes, scratch);
}

// Mostly the three lie side by side within the image, and their row goes on after them.
OW_ALWAYS_INLINE inline void ow_dsp_gather(const ow_dsp_convolution* p, ow_dsp_corner* corner,
                                           int32_t count, int8_t* scratch) {
  const ow_window* w = &p->window;
  if ((uint32_t)corner->row < (uint32_t)p->inner_rows &&
      (uint32_t)corner->column < (uint32_t)p->triple_columns) {
    const int32_t step = w->x.stride * w->input_channels;
    const int8_t* first =
        corner->image + (corner->row * w->x.input + corner->column) * w->input_channels;
    const ow_dsp_runs runs = {{first, first + step, first + 2 * step}, {p->gap, p->gap, p->gap}};
    corner->column += 3 * w->x.stride;
    ow_dsp_widen(&runs, w->y.filter, p->run_bytes, scratch);
  } else {
    ow_dsp_gather_any(p, corner, count, scratch);
  }
}

template <auto Multiply>
void ow_dsp_convolve(const ow_dsp_convolution* p, const int8_t* input, const uint32_t* filters,
                     int8_t* scratch, int8_t* output) {
  ow_dsp_corner corner = {input, -p->window.y.before, -p->window.x.before};
  int32_t left = p->pixels;
  for (; left >= 3; left -= 3, output += 3 * p->product.channels) {
    ow_dsp_gather(p, &corner, 3, scratch);
    Multiply(&p->product, scratch, filters, output);
  }
  if (left == 0) return;
  ow_dsp_gather_any(p, &corner, left, scratch);
  Multiply(&p->product, scratch, filters, scratch + p->results);
  memcpy(output, scratch + p->results, (size_t)(left * p->product.channels));
}

template <auto Multiply, auto Sum>
void ow_dsp_convolve_and_add(const ow_dsp_residual* residual, const int8_t* input,
                             const uint32_t* filters, int8_t* scratch, const int8_t* operand,
                             const int32_t* table, int8_t* output) {
  const ow_dsp_convolution* p = &residual->convolution;
  ow_dsp_corner corner = {input, -p->window.y.before, -p->window.x.before};
  int8_t* results = scratch + p->results;
  for (int32_t left = p->pixels; left > 0; left -= 3) {
    const int32_t count = left < 3 ? left : 3;
    const int32_t bytes = count * p->product.channels;
    ow_dsp_gather(p, &corner, count, scratch);
    Multiply(&p->product, scratch, filters, results);
    if (residual->operand_is_coarser) {
      Sum(table, operand, results, output, bytes);
    } else {
      Sum(table, results, operand, output, bytes);
    }
    operand += bytes;
    output += bytes;
  }
}
