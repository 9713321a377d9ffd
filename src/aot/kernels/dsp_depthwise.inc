// Depthwise convolutions, a row of the output at a time.

template <auto Filter>
void ow_dsp_filter_rows(const ow_dsp_depthwise* p, const int8_t* input, const uint32_t* filters,
                        int8_t* scratch, int8_t* output) {
  const ow_window* w = &p->window;
  const int32_t line = w->x.input * w->input_channels;
  const int8_t** row_ends = (const int8_t**)(void*)scratch;
  int8_t* padding = scratch + p->padding;
  // The strip's columns of padding are never written again.
  const uint32_t zeros = (uint16_t)p->zero_point * 0x10001u;
  for (int8_t* to = scratch; to != padding; to += 4) memcpy(to, &zeros, 4);
  memset(padding, p->zero_point, (size_t)p->padding_bytes);
  for (int32_t batch = 0; batch < w->batches; ++batch, input += w->y.input * line) {
    for (int32_t y = 0; y < w->y.output; ++y, output += w->x.output * w->output_channels) {
      int32_t row = y * w->y.stride - w->y.before;
      for (int32_t k = 0; k < w->y.filter; ++k, row += w->y.dilation)
        row_ends[k] =
            (row >= 0 && row < w->y.input ? input + row * line : padding) + p->strip.read_bytes;
      Filter(&p->strip, scratch, filters, output);
    }
  }
}
