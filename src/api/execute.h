// How every entry of the instruction set runs. No exception crosses one: a fault ends the core's
// fiber.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "aicore/core.h"

namespace opwright::api {

[[noreturn]] inline void abort_on_host(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
}

[[noreturn, gnu::cold]] inline void refuse_outside_kernel(const char* name) {
  abort_on_host(
      fmt::format("opwright: {} was called outside a kernel. Launch the kernel with <<<>>>, "
                  "ACLRT_LAUNCH_KERNEL or ICPU_RUN_KF.",
                  name != nullptr ? name : "a kernel function"));
}

template <typename Function>
[[gnu::always_inline]] inline auto execute(const char* name, Function function) {
  aicore::Core* core = aicore::Core::current();
  if (core == nullptr) refuse_outside_kernel(name);
  try {
    return function(*core);
  } catch (...) {
    core->record_fault(name);
  }
  core->stop();
}

}  // namespace opwright::api
