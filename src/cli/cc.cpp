#include "cli/verbs.h"
#include "toolchain/driver.h"

namespace opwright::cli {

int cc(toolchain::Command arguments) {
  toolchain::Command program;
  if (arguments.size() >= 2 && arguments[0] == "--launcher") {
    program = {arguments[1]};
    arguments[0] = "-x";
    arguments[1] = "asc";
  }
  drive(toolchain::Compiler(toolchain::Installation::of_this_program(), program), arguments);
  return kSuccess;
}

}  // namespace opwright::cli
