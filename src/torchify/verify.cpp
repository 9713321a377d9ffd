#include "torchify/verify.h"

#include <cstdio>

#include "base/cpu_count.h"
#include "base/error.h"
#include "base/settings.h"
#include "toolchain/process.h"
#include "toolchain/progress.h"
#include "toolchain/toolkit.h"
#include "torchify/sample_data.h"

namespace opwright::torchify {
namespace {

using toolchain::Command;

// Shows CMake's own output only when it fails.
bool run_cmake(Command arguments, const char* failure) {
  arguments.insert(arguments.begin(), "cmake");
  const toolchain::Outcome outcome = [&] {
    const toolchain::Progress progress(arguments[1] == "--build" ? "building" : "configuring");
    return toolchain::run_captured(arguments);
  }();
  if (outcome.status == 0) return true;
  std::fputs((outcome.output + outcome.errors).c_str(), stderr);
  if ((outcome.output + outcome.errors).find("opwright does not support") != std::string::npos)
    throw Error(OW_UNSUPPORTED, failure);
  std::fprintf(stderr, "opwright: %s\n", failure);
  return false;
}

}  // namespace

void require_tools() {
  if (!toolchain::find_program("cmake"))
    fail(OW_INVALID_ARGUMENT, "torchify needs cmake, which was not found");
  const char* probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))";
  if (toolchain::run_captured({python_program(), "-c", probe}).status != 0) {
    fail(OW_INVALID_ARGUMENT,
         "{} has no PyTorch. Install it, or set OPWRIGHT_PYTHON to a Python that has it",
         python_program());
  }
}

bool build_and_test(const fs::path& folder, const Plan& plan) {
  const toolchain::Toolkit toolkit(toolchain::Installation::of_this_program());
  toolkit.enter();
  const std::string build = (folder / "build").string();
  const std::string python =
      fs::absolute(toolchain::find_program(python_program()).value_or(python_program())).string();
  Command configure = {"-S",
                       (folder / plan.cmake_folder).string(),
                       "-B",
                       build,
                       "--no-warn-unused-cli",
                       "-DRUN_MODE=npu",
                       "-DSOC_VERSION=" + text_setting("OPWRIGHT_SOC").value_or("Ascend910B1"),
                       "-DASCEND_CANN_PACKAGE_PATH=" + toolkit.home().string(),
                       "-DTORCH_EXTENSION_PYTHON=" + python,
                       "-DTORCH_EXTENSION_REQUIRED=ON"};
  if (!fs::exists(folder / "build/CMakeCache.txt"))
    configure.insert(configure.end(),
                     {"-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=-O2"});

  std::fprintf(stderr, "opwright: building the executable and lib%s_ops.so\n", plan.name.c_str());
  if (!run_cmake(configure, "the project could not be configured") ||
      !run_cmake({"--build", build, "--parallel", std::to_string(usable_cpus())},
                 "the project did not build"))
    return false;
  std::fprintf(stderr, "opwright: running %s\n", plan.test.c_str());
  if (toolchain::run_attached({python, "-B", (folder / plan.test).string()}).status == 0)
    return true;
  std::fprintf(stderr, "opwright: %s failed\n", plan.test.c_str());
  return false;
}

}  // namespace opwright::torchify
