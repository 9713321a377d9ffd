// The element types of tensors. Needs only C99.
#pragma once

#include <stdint.h>

// X(NAME, number, bits, name, a kernel's type). Operator libraries store the numbers.
#define OW_DTYPES(X)                         \
  X(FLOAT32, 0, 32, float32, float)          \
  X(FLOAT16, 1, 16, float16, half)           \
  X(INT8, 2, 8, int8, int8_t)                \
  X(INT32, 3, 32, int32, int32_t)            \
  X(UINT8, 4, 8, uint8, uint8_t)             \
  X(INT16, 6, 16, int16, int16_t)            \
  X(UINT16, 7, 16, uint16, uint16_t)         \
  X(UINT32, 8, 32, uint32, uint32_t)         \
  X(INT64, 9, 64, int64, int64_t)            \
  X(UINT64, 10, 64, uint64, uint64_t)        \
  X(FLOAT64, 11, 64, float64, double)        \
  X(BOOL, 12, 8, bool, bool)                 \
  X(COMPLEX64, 16, 64, complex64, int64_t)   \
  X(COMPLEX128, 17, 128, complex128, double) \
  X(BFLOAT16, 27, 16, bfloat16, bfloat16_t)  \
  X(INT4, 29, 4, int4, AscendC::int4b_t)

typedef enum ow_dtype {
#define OW_DTYPE_ENUMERATOR(NAME, number, bits, name, kernel_type) OW_DTYPE_##NAME = (number),
  OW_DTYPES(OW_DTYPE_ENUMERATOR)
#undef OW_DTYPE_ENUMERATOR
      OW_DTYPE_UNDEFINED = 28,
  OW_DTYPE_LIMIT = 0x7fffffff
} ow_dtype;

// Zero for a number that is no ow_dtype.
static inline int ow_dtype_bits(int32_t dtype) {
#define OW_DTYPE_BITS(NAME, number, bits, name, kernel_type) \
  if (dtype == (number)) return bits;
  OW_DTYPES(OW_DTYPE_BITS)
#undef OW_DTYPE_BITS
  return 0;
}

static inline const char* ow_dtype_name(int32_t dtype) {
#define OW_DTYPE_NAME(NAME, number, bits, name, kernel_type) \
  if (dtype == (number)) return #name;
  OW_DTYPES(OW_DTYPE_NAME)
#undef OW_DTYPE_NAME
  return "undefined";
}
