#pragma once

#include "opbuild/kernels.h"

namespace opwright::opbuild {

// Joins objects into an operator library. Projects reuse names such as TilingData, and a kernel is
// compiled once for each data type, so each keeps its symbols to itself.
class LibraryLinker {
 public:
  explicit LibraryLinker(const toolchain::Compiler& compiler) : compiler_(compiler) {}

  // The host objects of each project. Call at most once.
  void add_hosts(const std::vector<std::vector<fs::path>>& projects);
  // Only a project with an operator makes a part of the library's table.
  size_t project_of_part(size_t part) const { return projects_of_parts_[part]; }
  void add_kernels(const std::vector<BuiltKernel>& kernels);
  // Its aclnn functions are exported, and find the operators that are linked with them.
  void add_aclnn_source(const std::string& text);

  // Each replaces `output` whole, or not at all.
  void link(const fs::path& output) const;
  // Only the aclnn functions keep their names, so that several fit into one program.
  void archive(const fs::path& output) const;

 private:
  fs::path next_object();
  fs::path compile(const std::string& text) const;
  std::string table_source() const;

  const toolchain::Compiler& compiler_;
  toolchain::TemporaryDirectory scratch_;
  Command objects_;
  std::vector<size_t> projects_of_parts_;
  std::vector<BuiltKernel> kernels_;
};

}  // namespace opwright::opbuild
