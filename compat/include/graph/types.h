// Data types and formats, with the numbers that ACL gives them. Needs only C++11.
#pragma once

#include <cstdint>

#include "graph/ge_error_codes.h"
#include "opwright/dtype.h"
#include "opwright/format.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

enum DataType : int32_t {
  DT_FLOAT = OW_DTYPE_FLOAT32,
  DT_FLOAT16 = OW_DTYPE_FLOAT16,
  DT_INT8 = OW_DTYPE_INT8,
  DT_INT32 = OW_DTYPE_INT32,
  DT_UINT8 = OW_DTYPE_UINT8,
  DT_INT16 = OW_DTYPE_INT16,
  DT_UINT16 = OW_DTYPE_UINT16,
  DT_UINT32 = OW_DTYPE_UINT32,
  DT_INT64 = OW_DTYPE_INT64,
  DT_UINT64 = OW_DTYPE_UINT64,
  DT_DOUBLE = OW_DTYPE_FLOAT64,
  DT_BOOL = OW_DTYPE_BOOL,
  DT_STRING = 13,
  DT_COMPLEX64 = OW_DTYPE_COMPLEX64,
  DT_COMPLEX128 = OW_DTYPE_COMPLEX128,
  DT_QINT8 = 18,
  DT_QINT16 = 19,
  DT_QINT32 = 20,
  DT_QUINT8 = 21,
  DT_QUINT16 = 22,
  DT_BF16 = OW_DTYPE_BFLOAT16,
  DT_UNDEFINED = OW_DTYPE_UNDEFINED,
  DT_INT4 = OW_DTYPE_INT4,
  DT_UINT1 = 30,
  DT_COMPLEX32 = 33,
  DT_MAX = 64
};

enum Format : int32_t {
#define OPWRIGHT_FORMAT(NAME, number, is_tiled) FORMAT_##NAME = (number),
  OW_FORMATS(OPWRIGHT_FORMAT)
#undef OPWRIGHT_FORMAT
      FORMAT_RESERVED = 40,
  FORMAT_ALL = 41,
  FORMAT_NULL = 42,
  FORMAT_MAX = 0xff
};

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
constexpr int kDataTypeSizeBitOffset = 1000;

// In bytes; for a type of less than a byte, kDataTypeSizeBitOffset plus its bits; else -1.
inline int GetSizeByDataType(DataType type) {
  const int bits = ow_dtype_bits(type);
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type) {
  const int bits = ow_dtype_bits(type);
  return count < 0 || bits == 0 ? -1 : (count * bits + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }

}  // namespace ge
