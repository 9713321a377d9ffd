#pragma once

#include <string>

#include "toolchain/project.h"
#include "torchify/options.h"

namespace opwright::cli {

enum ExitStatus {
  kSuccess = 0,
  kProgramFailed = 1,
  kBadInput = 2,
  kFindings = 3,
  kUnsupported = 4
};

// `command` is what follows "--": the program's arguments, or without a target, the program too.
int run(const toolchain::BuildRequest& request, const toolchain::Command& command);

// The same, but this process lives on behind a command too.
int run_and_wait(const toolchain::BuildRequest& request, const toolchain::Command& command);

// A path is empty where it is not wanted.
struct CheckRequest {
  std::string json;
  std::string sarif;
  std::string trace;
  std::string suppressions;
  bool wants_summary = false;
};

int check(const toolchain::BuildRequest& request, const CheckRequest& options,
          const toolchain::Command& command);

// Those in a journal's folder, for `test`.
int print_findings(const std::string& folder, const std::string& suppressions);

// For what runs the user's Python. `purpose` names it in an error.
[[noreturn]] void become_python(const std::string& purpose, const std::string& module,
                                const toolchain::Command& arguments);

struct LibraryRequest {
  std::vector<std::string> folders;
  std::string output;
  toolchain::Command flags;
  std::string header_folder;  // empty where no aclnn functions are wanted
};

int build(const LibraryRequest& request);

int new_project(const std::string& folder);

int torchify_project(const torchify::Options& options);

int env(const std::string& soc);

// The compiler behind bisheng and ccec. After --launcher comes the host compiler, as CMake gives
// it.
int cc(toolchain::Command arguments);

// A program of the toolkit, by its name, and its arguments.
int tool(const toolchain::Command& arguments);

}  // namespace opwright::cli
