// The two programs that a project's own cmake/ folder calls.
#pragma once

#include "opbuild/names.h"
#include "toolchain/compiler.h"

namespace opwright::opbuild {

// op_build: writes the aclnn sources of a host library's operators, and their descriptions.
void generate_sources(const fs::path& host_library, const fs::path& folder);

struct KernelCommand {
  fs::path adapter;     // a Python file that the project has put beside the kernel's source
  fs::path parameters;  // a JSON file with the operator's name and one signature
  fs::path output_folder;
};

// opc: builds one kernel for one signature.
void compile_packaged_kernel(const toolchain::Compiler& compiler, const KernelCommand& command);

}  // namespace opwright::opbuild
