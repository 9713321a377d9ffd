#pragma once

#include "aot/verify.h"

namespace opwright::aot {

// REPORT.md, arena.svg and report.json. `verification` is null if there was none.
Files emit_report(const ModuleFacts& module, const Verification* verification);

}  // namespace opwright::aot
