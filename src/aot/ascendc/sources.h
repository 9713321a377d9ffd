// Ascend C kernels, and the instructions that they call, as the freestanding C++ of a module.
#pragma once

#include "aot/ascendc/carried_sources.h"
#include "opbuild/standalone_kernel.h"

namespace opwright::aot {

using Instructions = std::set<std::string>;  // by their entries' names, as "ow_add"
// On the host, of the types as which a kernel reads its tiling data.
using TilingSizes = std::set<size_t>;

class AscendcSources {
 public:
  AscendcSources(const toolchain::Installation& installation, const std::string& module_prefix);

  // It stands for ow in the names of the instruction set.
  const std::string& prefix() const { return prefix_; }
  // The header that declares a job, as a file in src/ includes it.
  std::string launch_header();

  // Adds src/<symbol>.cpp, which defines that function. It does not compile where a tiling type has
  // none of the sizes, if any are given.
  void add_kernel(const std::string& symbol, const std::string& operator_name,
                  const opbuild::StandaloneKernel& kernel, uint64_t key,
                  const TilingSizes& tiling_sizes);
  // Adds src/<prefix>.cpp. Throws, with the reason, if firmware lacks one of them.
  void add_instructions(const Instructions& instructions);
  // Adds any other source.
  void add(const std::string& path, const std::string& text);

  Files files() const;

 private:
  std::string prefix_;
  CarriedSources carried_;
  Files sources_;
};

}  // namespace opwright::aot
