#pragma once

#include <string>
#include <vector>

namespace opwright::torchify {

// As on the command line. Buffers go by the names of the kernel's parameters.
struct Options {
  std::string folder;
  std::string torch_namespace;  // empty for npu
  std::string kernel;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> workspaces;
  std::vector<std::string> tilings;  // NAME or NAME=EXPRESSION
  std::vector<std::string> dtypes;   // NAME=TYPE
  std::vector<std::string> shapes;   // NAME=SIZE,...
  std::vector<std::string> scalars;
  bool is_dry_run = false;
};

}  // namespace opwright::torchify
