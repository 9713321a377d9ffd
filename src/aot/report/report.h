#pragma once

#include "aot/verify/verify.h"

namespace opwright::aot {

// REPORT.md, report.json and arena.svg. `verification` is null if there was none.
Files emit_report(const ModuleFacts& module, const Verification* verification);
// Its part.
std::string report_as_json(const ModuleFacts& module, const Verification* verification);

}  // namespace opwright::aot
