// Images at another size. Tables say where each row, and then each column, comes from.
#pragma once

#include <cstdint>
#include <cstring>

namespace opwright::firmware {

// Of the output. The depth is in the units of the kernel's pointers, as are the tables' offsets.
struct ow_picture {
  int32_t height;
  int32_t width;
  int32_t depth;
};

inline void ow_resize_nearest(const ow_picture* picture, const uint8_t* input,
                              const int32_t* offsets, uint8_t* output) {
  const ow_picture p = *picture;
  for (int32_t y = 0; y < p.height; ++y) {
    for (int32_t x = 0; x < p.width; ++x, output += p.depth)
      memcpy(output, input + offsets[y] + offsets[p.height + x], (size_t)p.depth);
  }
}

// Integer weights are in 1024ths, and ties go away from zero.
inline int64_t ow_round_blend(int64_t sum) { return (sum + (1 << 19) - (sum < 0)) >> 20; }
inline float ow_keep_blend(float sum) { return sum; }

// Each row and column has two offsets and two weights.
template <typename T, typename Weight, typename Sum, auto Finish>
void ow_resize_bilinear(const ow_picture* picture, const T* input, const int32_t* offsets,
                        const Weight* weights, T* output) {
  const ow_picture p = *picture;
  for (int32_t y = 0; y < 2 * p.height; y += 2) {
    const T* upper = input + offsets[y];
    const T* lower = input + offsets[y + 1];
    for (int32_t x = 2 * p.height; x < 2 * (p.height + p.width); x += 2) {
      const Sum up = weights[y], down = weights[y + 1], left = weights[x], right = weights[x + 1];
      for (int32_t c = 0, a = offsets[x], b = offsets[x + 1]; c < p.depth; ++c, ++a, ++b) {
        *output++ = (T)Finish((upper[a] * up + lower[a] * down) * left +
                              (upper[b] * up + lower[b] * down) * right);
      }
    }
  }
}

// Along one axis, with `taps` offsets and weights for each place.
struct ow_blending {
  int32_t places;
  int32_t taps;
  int32_t depth;
};

inline void ow_blend(const ow_blending* p, const float* input, const int32_t* offsets,
                     const float* weights, float* output) {
  for (int32_t place = 0; place < p->places; ++place, offsets += p->taps, weights += p->taps) {
    for (int32_t c = 0; c < p->depth; ++c) {
      float sum = 0;
      for (int32_t tap = 0; tap < p->taps; ++tap) sum += input[offsets[tap] + c] * weights[tap];
      *output++ = sum;
    }
  }
}

}  // namespace opwright::firmware
