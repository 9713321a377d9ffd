// Compiles operators' kernels: once for each signature that changes the code, and in parallel.
#pragma once

#include "ir/op_def.h"
#include "opbuild/kernel_survey.h"
#include "opbuild/names.h"
#include "toolchain/compiler.h"

namespace opwright::opbuild {

struct KernelOrder {
  const ow_operator_def* host;
  ir::OpDef op;  // with the signatures that are wanted
  fs::path source;
  toolchain::CompileFlags flags;
};

struct BuiltKernel {
  std::string operator_name;
  std::vector<ir::Signature> signatures;  // that it serves
  fs::path object;                        // in the cache; it defines kKernelSymbol
};

KernelSurvey survey_for(const toolchain::Compiler& compiler, const KernelOrder& order,
                        const ir::Signature& signature);

std::vector<BuiltKernel> build_kernels(const toolchain::Compiler& compiler,
                                       const std::vector<KernelOrder>& orders);

// What a project passes to the vendor's compiler for its kernels, as we understand it.
toolchain::CompileFlags parse_kernel_options(Command options);

}  // namespace opwright::opbuild
