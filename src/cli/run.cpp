#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/settings.h"
#include "cli/verbs.h"

namespace opwright::cli {

using toolchain::Command;

namespace {

toolchain::Toolkit enter_toolkit(const toolchain::BuildRequest& request, const Command& command) {
  if (request.target.empty() && command.empty()) {
    fail(OW_INVALID_ARGUMENT, "it needs a source file, a project's folder, or -- and a command");
  }
  if (request.target.empty() &&
      !(request.preprocessor_flags().empty() && request.program.empty() && request.has_auto_sync)) {
    fail(OW_INVALID_ARGUMENT,
         "-D, -I, --program and --cce-auto-sync go with a file or a project, not with a command");
  }
  toolchain::Toolkit toolkit(toolchain::Installation::of_this_program());
  toolkit.enter();
  if (!request.soc.empty()) setenv("OPWRIGHT_SOC", request.soc.c_str(), 1);
  return toolkit;
}

}  // namespace

int run(const toolchain::BuildRequest& request, const Command& command) {
  if (!request.target.empty()) return run_and_wait(request, command);
  enter_toolkit(request, command);
  toolchain::become(command);
}

int run_and_wait(const toolchain::BuildRequest& request, const Command& command) {
  const toolchain::Toolkit toolkit = enter_toolkit(request, command);
  if (request.target.empty()) return toolchain::run_attached(command).status;

  const auto installation = toolchain::Installation::of_this_program();
  toolchain::BuildRequest build = request;
  build.soc = text_setting("OPWRIGHT_SOC").value_or("");
  const auto program = toolchain::build_program(toolchain::Compiler(installation), toolkit, build);
  if (toolchain::fs::exists(request.target / "run.sh") &&
      toolchain::fs::exists(request.target / "scripts")) {
    std::fputs(
        "opwright: running only the program. To make its data and verify it too, use: "
        "opwright run -- bash run.sh ...\n",
        stderr);
  }
  Command invocation = command;
  invocation.insert(invocation.begin(), program.string());
  const toolchain::Outcome outcome = toolchain::run_attached(invocation);
  if (outcome.signal != 0) {
    std::fprintf(stderr, "opwright: the program ended with a signal: %s\n",
                 strsignal(outcome.signal));
  }
  return outcome.status == 0 ? kSuccess : kProgramFailed;
}

}  // namespace opwright::cli
