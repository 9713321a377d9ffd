// How a tensor's elements are ordered. Needs only C99.
#pragma once

#include <stdint.h>

// X(NAME, number, whether it is stored in a shape of its own). Operator libraries store the
// numbers.
#define OW_FORMATS(X)    \
  X(NCHW, 0, 0)          \
  X(NHWC, 1, 0)          \
  X(ND, 2, 0)            \
  X(NC1HWC0, 3, 1)       \
  X(FRACTAL_Z, 4, 1)     \
  X(HWCN, 16, 0)         \
  X(NDHWC, 27, 0)        \
  X(FRACTAL_ZZ, 28, 1)   \
  X(FRACTAL_NZ, 29, 1)   \
  X(NCDHW, 30, 0)        \
  X(DHWCN, 31, 0)        \
  X(NDC1HWC0, 32, 1)     \
  X(FRACTAL_Z_3D, 33, 1) \
  X(NCL, 47, 0)

enum {
#define OW_FORMAT_ENUMERATOR(NAME, number, is_tiled) OW_FORMAT_##NAME = (number),
  OW_FORMATS(OW_FORMAT_ENUMERATOR)
#undef OW_FORMAT_ENUMERATOR
      OW_FORMAT_ANY = -1
};

static inline const char* ow_format_name(int32_t format) {
#define OW_FORMAT_NAME(NAME, number, is_tiled) \
  if (format == (number)) return #NAME;
  OW_FORMATS(OW_FORMAT_NAME)
#undef OW_FORMAT_NAME
  return "undefined";
}

static inline int ow_format_is_tiled(int32_t format) {
#define OW_FORMAT_IS_TILED(NAME, number, is_tiled) \
  if (format == (number)) return is_tiled;
  OW_FORMATS(OW_FORMAT_IS_TILED)
#undef OW_FORMAT_IS_TILED
  return 0;
}
