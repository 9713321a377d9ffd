// Findings from what stops a kernel, or is refused, also when nothing checks.
#pragma once

#include "aicore/core_layout.h"
#include "check/session.h"

namespace opwright::check {

void report_fault(Session& session, const std::string& kernel, const aicore::CoreLayout& layout,
                  const Error& cause, std::span<const aicore::StoppedCore> cores);
// Of a call that the host is making now.
void report_refusal(Session& session, const Error& cause);

}  // namespace opwright::check
