// The work behind the npu_op_* CMake functions. They write what they are told into a manifest: a
// line for each fact, with tabs between its fields.
//
//   host FILE                   host-option FLAG
//   base LIBRARY FOLDER         kernel LIBRARY OPERATOR FOLDER FILE
//   option LIBRARY OPERATOR FLAG
//
// An empty LIBRARY or OPERATOR means every one, and a kernel's FOLDER starts at its library's base.
#pragma once

#include "opbuild/names.h"
#include "toolchain/compiler.h"

namespace opwright::opbuild {

// npu_op_code_gen.
void generate_for_package(const toolchain::Compiler& compiler, const fs::path& manifest,
                          const fs::path& folder);

// npu_op_kernel_library: a file for each operator of `host_library` that has a kernel in `library`.
void build_package_kernels(const toolchain::Compiler& compiler, const fs::path& manifest,
                           const std::string& library, const fs::path& host_library,
                           const fs::path& folder);

// A package that needs no installing: include/, lib/libcust_opapi.so and lib/libNAME.a.
void build_linked_package(const toolchain::Compiler& compiler, const fs::path& manifest,
                          const std::string& name, const fs::path& folder);

}  // namespace opwright::opbuild
