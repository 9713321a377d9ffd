#include "base/log.h"

#include <cstdio>
#include <string>

#include "base/settings.h"

namespace opwright {

bool is_logged(ow_log_level level) {
  static const int threshold =
      integer_setting("ASCEND_GLOBAL_LOG_LEVEL", OW_LOG_DEBUG, OW_LOG_NONE).value_or(OW_LOG_ERROR);
  return level >= threshold && level < OW_LOG_NONE;
}

void write_log(ow_log_level level, std::string_view message) {
  static constexpr const char* kLabels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  static const bool to_stdout = integer_setting("ASCEND_SLOG_PRINT_TO_STDOUT", 0, 1) == 1;
  if (!is_logged(level)) return;
  const std::string line = fmt::format("[{}] opwright: {}\n", kLabels[level], message);
  std::FILE* sink = to_stdout ? stdout : stderr;
  std::fwrite(line.data(), 1, line.size(), sink);
  std::fflush(sink);
}

}  // namespace opwright
