#pragma once

#include "aot/verify/verify.h"

namespace opwright::aot {

// `verification` is null if there was none.
std::string report_as_markdown(const ModuleFacts& module, const Verification* verification);
std::string report_as_json(const ModuleFacts& module, const Verification* verification);

// Those two as REPORT.md and report.json, and arena.svg.
Files emit_report(const ModuleFacts& module, const Verification* verification);

}  // namespace opwright::aot
