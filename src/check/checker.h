// The way in. A process that `opwright check` has started checks all that it runs.
#pragma once

#include "base/error.h"

namespace opwright::check {

// Call before anything is allocated or launched. Returns whether this process is checked.
bool start_if_asked();

// Of a call of the C boundary that has failed, on the thread that made it.
void note_refusal(const Error& error);

}  // namespace opwright::check
