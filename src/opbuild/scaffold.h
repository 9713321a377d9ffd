// Writes new operator projects, from compat/templates.
#pragma once

#include "opbuild/names.h"
#include "toolchain/installation.h"

namespace opwright::opbuild {

// A whole operator with its test, named after the folder. Throws if that holds anything.
void write_new_project(const toolchain::Installation& installation, const fs::path& folder);

struct SkeletonRequest {
  fs::path description;  // the vendor's JSON file
  fs::path folder;
  std::string compute_units;  // as ai_core-Ascend910B1, with commas between several
  std::string framework;
  std::string operator_name;  // empty for all
};

// msopgen gen: the declarations, with a kernel to fill in. Files that exist are kept.
void write_skeleton(const toolchain::Installation& installation, const SkeletonRequest& request);

}  // namespace opwright::opbuild
