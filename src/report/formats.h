// A report for programs.
#pragma once

#include <string>

#include "report/finding.h"

namespace opwright::report {

std::string as_json(const Report& report);
// SARIF 2.1.0, with paths relative to the current folder where they are below it.
std::string as_sarif(const Report& report);
// The Trace Event Format, from the journal's events.
std::string as_trace(const std::string& events);

}  // namespace opwright::report
