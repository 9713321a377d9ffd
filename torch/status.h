#pragma once

#include <c10/util/Exception.h>

#include "opwright/framework.h"

namespace opwright::bridge {

// Whether a KeyboardInterrupt that is thrown on this thread would reach the script.
inline thread_local bool may_raise_interrupt = false;

// Throws the core's last error, or KeyboardInterrupt if Ctrl-C has just caused that.
[[noreturn]] void fail(ow_status status);

inline void check(ow_status status) {
  if (status != OW_OK) fail(status);
}

}  // namespace opwright::bridge
