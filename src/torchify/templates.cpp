#include "torchify/templates.h"

#include "toolchain/installation.h"
#include "toolchain/text.h"

namespace opwright::torchify {

std::string filled_template(const std::string& name, const Values& values) {
  const auto folder =
      toolchain::Installation::of_this_program().compat_directory() / "templates/torchify";
  return toolchain::filled(toolchain::read_file(folder / (name + ".in")), values);
}

}  // namespace opwright::torchify
