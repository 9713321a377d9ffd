// The code that is put around an operator's kernel.
#pragma once

#include "ir/op_def.h"
#include "opbuild/kernel_survey.h"
#include "opbuild/names.h"

namespace opwright::opbuild {

// The ow_kernel that the code defines.
inline constexpr const char* kKernelSymbol = "opwright_kernel";

// Throws if it is not there.
const KernelSurvey::Kernel& find_kernel(const ow_operator_def& op, const KernelSurvey& survey,
                                        const fs::path& source);

// DTYPE_X, ORIG_DTYPE_X and FORMAT_X.
Command type_flags(const ir::OpDef& op, const ir::Signature& signature);

// Nothing in it stands for one kernel that serves every key.
std::vector<std::optional<uint64_t>> keys_to_build(const ow_operator_def& op,
                                                   const KernelSurvey& survey);

struct KernelEntry {
  std::string before;
  std::string after;
};

// Throws if the kernel is not there, or does not fit the operator.
KernelEntry write_kernel_entry(const ow_operator_def& op, const KernelSurvey& survey,
                               std::optional<uint64_t> key, const fs::path& source);

}  // namespace opwright::opbuild
