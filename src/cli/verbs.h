#pragma once

#include <string>

#include "toolchain/project.h"

namespace opwright::cli {

enum ExitStatus { kSuccess = 0, kProgramFailed = 1, kBadInput = 2, kUnsupported = 4 };

// `command` is what follows "--": the program's arguments, or without a target, the program too.
int run(const toolchain::BuildRequest& request, const toolchain::Command& command);

int env(const std::string& soc);

// The compiler behind bisheng and ccec. After --launcher comes the host compiler, as CMake gives
// it.
int cc(toolchain::Command arguments);

}  // namespace opwright::cli
