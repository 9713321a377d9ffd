#ifndef PREFIX_QUANTILE_KERNEL_H
#define PREFIX_QUANTILE_KERNEL_H

#include <stdint.h>

typedef struct {
  int32_t frames;
  int32_t channels;
  int32_t window;
  int32_t rank;  // of the result among the window's values, from the least
} PREFIX_quantile_sizes;

// The output may be the input.
void PREFIX_quantile(const PREFIX_quantile_sizes* sizes, const int8_t* input, int8_t* output,
                     int8_t* history, int32_t* oldest, int8_t* ordered);

#endif
