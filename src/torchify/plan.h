// Decides which files a project gains, and what they hold. Nothing is written yet.
#pragma once

#include <string>
#include <vector>

#include "torchify/changes.h"
#include "torchify/options.h"

namespace opwright::torchify {

struct Plan {
  std::string name;  // of the operator
  fs::path test;
  fs::path cmake_folder;  // relative: op_extension, where the project's own build is left alone
  std::vector<Change> changes;  // none, if the project has been through this
  std::vector<std::string> summary;
  std::vector<std::string> notes;
};

Plan make_plan(const fs::path& folder, const Options& options);

}  // namespace opwright::torchify
