#pragma once

// Values cross the C boundary: append, never renumber.
typedef enum ow_status {
  OW_OK = 0,
  OW_INVALID_ARGUMENT = 1,
  OW_OUT_OF_MEMORY = 2,
  OW_UNSUPPORTED = 3,  // valid, but not implemented
  OW_KERNEL_FAULT = 4,
  OW_TIMEOUT = 5,
  OW_SYSTEM_ERROR = 6,   // the operating system refused
  OW_INTERNAL_ERROR = 7  // a bug in opwright
} ow_status;

typedef enum ow_log_level {
  OW_LOG_DEBUG = 0,
  OW_LOG_INFO = 1,
  OW_LOG_WARNING = 2,
  OW_LOG_ERROR = 3,
  OW_LOG_NONE = 4
} ow_log_level;
