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
  Error(ow_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  ow_status status() const { return status_; }

 private:
  ow_status status_;
};

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ow_status status, fmt::format_string<Args...> text,
                                                 Args... args) {
  throw Error(status, fmt::format(text, std::move(args)...));
}

// Throws "cannot <action>: <errno's text>".
[[noreturn]] void fail_with_errno(std::string_view action);

// Call inside a catch block.
Error current_error();

}  // namespace opwright
