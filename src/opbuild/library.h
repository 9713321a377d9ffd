// Builds operator projects into one library.
#pragma once

#include <functional>

#include "opbuild/linker.h"
#include "opbuild/project_folders.h"

namespace opwright::opbuild {

// Says where an operator's kernel is, and how it is compiled.
using KernelLocator = std::function<void(KernelOrder&)>;

class LibraryBuild {
 public:
  // Compiles the host sources, and reads their operators. `flags` go to each source.
  LibraryBuild(const toolchain::Compiler& compiler, std::vector<Project> projects, Command flags);

  // Without a locator, a kernel is found by its name, and has the flags of its project.
  void add_kernels(const KernelLocator& locate = {});
  // Also writes their headers there.
  void add_aclnn_functions(const fs::path& header_folder);

  // Of the kernels that were added.
  const std::vector<KernelOrder>& orders() const { return orders_; }
  const LibraryLinker& linker() const { return linker_; }

 private:
  std::vector<std::vector<fs::path>> compile_hosts() const;
  void read_operators();
  void skip_those_for_other_chips();

  const toolchain::Compiler& compiler_;
  std::vector<Project> projects_;
  Command flags_;
  LibraryLinker linker_;
  std::vector<std::pair<const Project*, const ow_operator_def*>> operators_;
  std::vector<KernelOrder> orders_;
};

}  // namespace opwright::opbuild
