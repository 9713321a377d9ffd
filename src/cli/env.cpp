#include <cstdio>

#include "cli/verbs.h"

namespace opwright::cli {

int env(const std::string& soc) {
  std::string text = toolchain::Toolkit(toolchain::Installation::of_this_program()).shell_exports();
  if (!soc.empty()) text += "export OPWRIGHT_SOC=" + toolchain::shell_quoted(soc) + "\n";
  std::fputs(text.c_str(), stdout);
  return kSuccess;
}

}  // namespace opwright::cli
