#include "status.h"

#include <ATen/core/dispatch/Dispatcher.h>

#include <string>

namespace opwright::bridge {
namespace {

// The bridge does not link Python, but any call into it raises what a signal has left pending.
void raise_pending_interrupt() {
  c10::Stack stack;
  c10::Dispatcher::singleton().findSchemaOrThrow("_opwright::enter_python", "").callBoxed(stack);
}

}  // namespace

void fail(ow_status status) {
  const std::string cause = ow_last_error();
  if (may_raise_interrupt && cause.find("Ctrl-C") != std::string::npos) raise_pending_interrupt();
  TORCH_CHECK_WITH(OutOfMemoryError, status != OW_OUT_OF_MEMORY, "NPU out of memory: ", cause);
  TORCH_CHECK(false, cause);
}

}  // namespace opwright::bridge
