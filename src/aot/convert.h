// From a model's file to a module's folder.
#pragma once

#include "aot/config.h"
#include "aot/plugins/registry.h"

namespace opwright::aot {

// Gives a summary for people. If it throws, the output is as it was; a failed verification has the
// status OW_KERNEL_FAULT.
std::string convert(const Config& config, const Registry& registry);

}  // namespace opwright::aot
