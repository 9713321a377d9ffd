#include "errors.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "opwright_ascendc/launch_abi.h"

namespace opwright::acl {
namespace {

thread_local std::string recent_message;
thread_local bool has_recent_message = false;

}  // namespace

void check(ow_status status, aclError timeout_code) {
  switch (status) {
    case OW_OK:
      return;
    case OW_INVALID_ARGUMENT:
      throw Failure{ACL_ERROR_INVALID_PARAM, ow_last_error()};
    case OW_OUT_OF_MEMORY:
      throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION, ow_last_error()};
    case OW_UNSUPPORTED:
      throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, ow_last_error()};
    case OW_KERNEL_FAULT:
      throw Failure{ACL_ERROR_RT_AICORE_EXCEPTION, ow_last_error(), true};
    case OW_TIMEOUT:
      throw Failure{timeout_code, ow_last_error()};
    case OW_STREAM_IS_CAPTURED:
      throw Failure{ACL_ERROR_RT_STREAM_CAPTURED, ow_last_error()};
    case OW_NOT_CAPTURABLE:
      throw Failure{ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, ow_last_error()};
    default:
      throw Failure{ACL_ERROR_RT_INTERNAL_ERROR, ow_last_error()};
  }
}

aclError report(const char* call, const Failure& failure) {
  recent_message = std::string(call) + ": " + failure.message;
  has_recent_message = true;
  if (!failure.is_logged) ow_log(OW_LOG_ERROR, recent_message.c_str());
  return failure.code;
}

}  // namespace opwright::acl

namespace acl = opwright::acl;

const char* aclGetRecentErrMsg() {
  return std::exchange(acl::has_recent_message, false) ? acl::recent_message.c_str() : nullptr;
}

int opwright_acl_launch_result() {
  return acl::guarded("ACLRT_LAUNCH_KERNEL", [] { acl::check(ow_last_launch_status()); });
}

void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line,
               const char* format, ...) {
  if (format == nullptr) return;
  char message[2048];
  const int used =
      std::snprintf(message, sizeof message / 2, "%s:%u %s: ", file != nullptr ? file : "?", line,
                    function != nullptr ? function : "?");
  const size_t start = std::min<size_t>(used, sizeof message / 2 - 1);
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message + start, sizeof message - start, format, arguments);
  va_end(arguments);
  ow_log(static_cast<ow_log_level>(level), message);
}
