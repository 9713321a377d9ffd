// Needs only C++11.
#pragma once

#include <string>

#include "graph/ascend_string.h"
#include "graph/types.h"
#include "opwright/format.h"

namespace ge {

class TypeUtils {
 public:
  static bool GetDataTypeLength(DataType dtype, uint32_t& bytes) {
    if (ow_dtype_bits(dtype) == 0) return false;
    bytes = static_cast<uint32_t>(GetSizeByDataType(dtype));
    return true;
  }

  static std::string DataTypeToSerialString(DataType dtype) {
    if (dtype == DT_FLOAT) return "DT_FLOAT";
    if (dtype == DT_DOUBLE) return "DT_DOUBLE";
    if (dtype == DT_BF16) return "DT_BF16";
    std::string name = ow_dtype_name(dtype);
    for (char& letter : name) letter = static_cast<char>(letter >= 'a' ? letter - 32 : letter);
    return "DT_" + name;
  }
  static AscendString DataTypeToAscendString(DataType dtype) {
    return DataTypeToSerialString(dtype).c_str();
  }

  static std::string FormatToSerialString(Format format) { return ow_format_name(format); }
  static AscendString FormatToAscendString(Format format) { return ow_format_name(format); }
};

}  // namespace ge
