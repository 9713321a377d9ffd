// The sweep runs the user's reference, so it is in Python.
#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"
#include "cli/verbs.h"

namespace opwright::cli {

int test(const toolchain::Command& arguments) {
  namespace fs = toolchain::fs;
  const fs::path prefix = toolchain::Installation::of_this_program().prefix;
  const std::string python = text_setting("OPWRIGHT_PYTHON").value_or("python3");
  // In a wheel the installation is the package, and a build tree has one beside it.
  if (fs::exists(prefix / "python/opwright")) {
    const auto others = text_setting("PYTHONPATH");
    setenv("PYTHONPATH", ((prefix / "python").string() + (others ? ":" + *others : "")).c_str(), 1);
  } else if (!fs::exists(prefix / "__init__.py")) {
    fail(OW_UNSUPPORTED,
         "test needs opwright's Python package, which this build lacks; install it with pip");
  }
  using toolchain::operator+;
  toolchain::become(toolchain::Command{python, "-m", "opwright._test_command"} + arguments);
}

}  // namespace opwright::cli
