#include "PREFIX_quantile_kernel.h"

void PREFIX_quantile(const PREFIX_quantile_sizes* sizes, const int8_t* input, int8_t* output,
                     int8_t* history, int32_t* oldest, int8_t* ordered) {
  for (int32_t frame = 0; frame < sizes->frames; ++frame) {
    for (int32_t channel = 0; channel < sizes->channels; ++channel) {
      int8_t* ring = history + channel * sizes->window;
      ring[*oldest] = *input++;
      for (int32_t count = 0; count < sizes->window; ++count) {
        int32_t place = count;
        for (; place > 0 && ordered[place - 1] > ring[count]; --place)
          ordered[place] = ordered[place - 1];
        ordered[place] = ring[count];
      }
      *output++ = ordered[sizes->rank];
    }
    *oldest = (*oldest + 1) % sizes->window;
  }
}
