// The log obeys ASCEND_GLOBAL_LOG_LEVEL and ASCEND_SLOG_PRINT_TO_STDOUT. Thread-safe.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "opwright/status.h"

namespace opwright {

bool is_logged(ow_log_level level);

void write_log(ow_log_level level, std::string_view message);

template <typename... Args>
void log(ow_log_level level, fmt::format_string<const Args&...> text, const Args&... args) {
  if (is_logged(level)) write_log(level, fmt::format(text, args...));
}

}  // namespace opwright
