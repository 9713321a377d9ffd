#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"
#include "cli/verbs.h"

namespace opwright::cli {

void become_python(const std::string& purpose, const std::string& module,
                   const toolchain::Command& arguments) {
  namespace fs = toolchain::fs;
  const fs::path prefix = toolchain::Installation::of_this_program().prefix;
  const std::string python = text_setting("OPWRIGHT_PYTHON").value_or("python3");
  // In a wheel the installation is the package, and a build tree has one beside it.
  if (fs::exists(prefix / "python/opwright")) {
    const auto others = text_setting("PYTHONPATH");
    setenv("PYTHONPATH", ((prefix / "python").string() + (others ? ":" + *others : "")).c_str(), 1);
  } else if (!fs::exists(prefix / "__init__.py")) {
    fail(OW_UNSUPPORTED,
         "{} needs opwright's Python package, which this build lacks; install it with pip",
         purpose);
  }
  using toolchain::operator+;
  toolchain::become(toolchain::Command{python, "-m", module} + arguments);
}

}  // namespace opwright::cli
