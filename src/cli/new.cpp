#include <cstdio>

#include "cli/verbs.h"
#include "opbuild/scaffold.h"

namespace opwright::cli {

int new_project(const std::string& folder) {
  opbuild::write_new_project(toolchain::Installation::of_this_program(), folder);
  std::fprintf(stderr, "opwright: wrote %s. To build and test it: python %s\n", folder.c_str(),
               toolchain::shell_quoted((toolchain::fs::path(folder) / "test.py").string()).c_str());
  return kSuccess;
}

}  // namespace opwright::cli
