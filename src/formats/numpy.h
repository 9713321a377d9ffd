// NumPy's .npy and .npz.
#pragma once

#include "formats/bytes.h"
#include "ir/array.h"

namespace opwright::formats {

struct NamedArray {
  std::string name;
  ir::Array array;
};

// Either kind, by its contents. The one array of a .npy has no name.
std::vector<NamedArray> read_arrays(std::string_view bytes);

// A .npy if the path ends so, and else a .npz. NumPy has no bfloat16, so that becomes float32.
void write_arrays(const std::string& path, std::span<const NamedArray> arrays);

}  // namespace opwright::formats
