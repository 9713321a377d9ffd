// Splits a file that holds both a kernel and `main` in three. No line of it changes, and the pieces
// of each part keep their order.
#pragma once

#include <string>

#include "torchify/project.h"

namespace opwright::torchify {

struct Split {
  std::string tiling;  // constants and structures that are plain C++
  std::string kernel;
  std::string host;
};

// The names are those of the first two parts' files in op_kernel. Without `tiling_name`, the
// kernel's part takes what would go there.
Split split_source(const Project& project, const Source& source, const std::string& tiling_name,
                   const std::string& kernel_name);

}  // namespace opwright::torchify
