#pragma once

#include "aot/emit/module_facts.h"
#include "aot/verify/samples.h"

namespace opwright::aot {

// test/: <prefix>_self_test, which firmware can call, and a main for it.
Files emit_self_test(const ModuleFacts& module, const Samples& samples);

}  // namespace opwright::aot
