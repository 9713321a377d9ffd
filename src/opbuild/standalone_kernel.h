// What it takes to compile an operator's kernel with no help from our compiler driver.
#pragma once

#include "opbuild/kernels.h"

namespace opwright::opbuild {

struct StandaloneKernel {
  fs::path source;
  std::vector<fs::path> include_folders;  // in the compiler's order
  std::string before;                     // its macros, and the type of its tiling data
  std::string function;                   // with its namespaces
  bool is_template = false;
};

StandaloneKernel standalone_kernel(const toolchain::Compiler& compiler, const KernelOrder& order,
                                   const ir::Signature& signature, uint64_t key);

}  // namespace opwright::opbuild
