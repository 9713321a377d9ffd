#pragma once

#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "opwright/status.h"

namespace opwright {

// A failure whose message is written for the user. Any other exception is a bug of ours.
class Error : public std::runtime_error {
 public:
  Error(ow_status status, const std::string& message, ow_hazard hazard = OW_NO_HAZARD)
      : std::runtime_error(message), status_(status), hazard_(hazard) {}

  ow_status status() const { return status_; }
  // Of a kernel's fault.
  ow_hazard hazard() const { return hazard_; }

 private:
  ow_status status_;
  ow_hazard hazard_;
};

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ow_status status, fmt::format_string<Args...> text,
                                                 Args... args) {
  throw Error(status, fmt::format(text, std::move(args)...));
}

// Stops a kernel.
template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ow_hazard hazard, fmt::format_string<Args...> text,
                                                 Args... args) {
  throw Error(OW_KERNEL_FAULT, fmt::format(text, std::move(args)...), hazard);
}

// Throws "cannot <action>: <errno's text>".
[[noreturn]] void fail_with_errno(std::string_view action);

// Call inside a catch block.
Error current_error();

}  // namespace opwright
