// The toolkit's log, written to ours.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "opwright/runtime.h"

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { OP = 63 };  // the module of operators

// The log itself drops what is below its level.
static inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) {
  (void)module;
  return level < DLOG_NULL;
}

static inline int32_t AlogRecord(uint32_t module, uint32_t type, int32_t level, const char* format,
                                 ...) {
  char message[2048];
  va_list arguments;
  (void)module;
  (void)type;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  ow_log((ow_log_level)level, message);
  return 0;
}
