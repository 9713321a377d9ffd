#pragma once

#include "aicore/observer.h"
#include "check/session.h"

namespace opwright::check {

// Hands all that one launch announces to the checks.
std::unique_ptr<aicore::LaunchObserver> check_launch(Session& session,
                                                     const aicore::Launch& launch);

}  // namespace opwright::check
