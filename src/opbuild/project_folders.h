// Finds operator projects in the folders that a user names.
#pragma once

#include <vector>

#include "opbuild/names.h"

namespace opwright::opbuild {

// Sources that share their symbols.
struct Project {
  std::vector<fs::path> host_sources;
  std::vector<fs::path> kernel_folders;  // its own, and then those of the others
  Command include_flags;
  size_t origin = 0;  // which of the user's folders it was found in
};

// Each is a project, its op_host or its op_kernel, or holds projects at any depth.
std::vector<Project> find_projects(const std::vector<fs::path>& folders);

// Without those in folders for other chips, such as arch35.
std::vector<fs::path> sources_for_modelled_chip(const fs::path& folder);

// Throws if there is none.
fs::path find_kernel_source(const ow_operator_def& op, const std::vector<fs::path>& folders);

}  // namespace opwright::opbuild
