// Pools on four channels at a time.

// In each byte, `yes` where a is at least b.
OW_ALWAYS_INLINE inline uint32_t ow_dsp_select(uint32_t a, uint32_t b, uint32_t yes, uint32_t no) {
  uint32_t chosen;
  __asm__("ssub8 %0, %1, %2\nsel %0, %3, %4"
          : "=&r"(chosen)
          : "r"(a), "r"(b), "r"(yes), "r"(no)
          : "cc");
  return chosen;
}

OW_ALWAYS_INLINE inline void ow_dsp_largest(const ow_dsp_pool* p, const int8_t* corner,
                                            int32_t rows, int32_t columns, int8_t* output) {
  const int32_t channels = p->window.input_channels;
  const int32_t line = p->window.x.input * channels;
  const int32_t run = columns * channels;
  const uint32_t least = (uint8_t)p->least * 0x01010101u;
  const uint32_t most = (uint8_t)p->most * 0x01010101u;
  for (int32_t channel = 0; channel < channels; channel += 4) {
    uint32_t largest = least;
    for (int32_t y = 0; y < rows; ++y) {
      const int8_t* from = corner + y * line + channel;
      for (int32_t x = 0; x < run; x += channels) {
        uint32_t four;
        memcpy(&four, from + x, 4);
        largest = ow_dsp_select(four, largest, four, largest);
      }
    }
    largest = ow_dsp_select(largest, most, most, largest);
    memcpy(output + channel, &largest, 4);
  }
}

// The channels are a multiple of four.
inline void ow_dsp_max_pool(const ow_dsp_pool* p, const int8_t* input, int8_t* output) {
  const ow_window* w = &p->window;
  const int32_t line = w->x.input * w->input_channels;
  for (int32_t batch = 0; batch < w->batches; ++batch, input += w->y.input * line) {
    for (int32_t y = 0; y < w->y.output; ++y) {
      const int32_t row = y * w->y.stride - w->y.before;
      const int32_t top = ow_clamp(row, 0, w->y.input);
      const int32_t rows = ow_clamp(row + w->y.filter, 0, w->y.input) - top;
      for (int32_t x = 0; x < w->x.output; ++x, output += w->input_channels) {
        const int32_t column = x * w->x.stride - w->x.before;
        const int32_t left = ow_clamp(column, 0, w->x.input);
        ow_dsp_largest(p, input + top * line + left * w->input_channels, rows,
                       ow_clamp(column + w->x.filter, 0, w->x.input) - left, output);
      }
    }
  }
}
