#pragma once

// Values cross the C boundary: append, never renumber.
typedef enum ow_status {
  OW_OK = 0,
  OW_INVALID_ARGUMENT = 1,
  OW_OUT_OF_MEMORY = 2,
  OW_UNSUPPORTED = 3,  // valid, but not implemented
  OW_KERNEL_FAULT = 4,
  OW_TIMEOUT = 5,
  OW_SYSTEM_ERROR = 6,        // the operating system refused
  OW_INTERNAL_ERROR = 7,      // a bug in opwright
  OW_STREAM_IS_CAPTURED = 8,  // so it cannot be waited for
  OW_NOT_CAPTURABLE = 9
} ow_status;

// X(NAME, name) for each way in which a program would break on the chip. A row's place is its
// ow_hazard, so new ones go last.
#define OW_HAZARDS(X)                     \
  X(OUT_OF_BOUNDS, "out-of-bounds")       \
  X(CAPACITY, "capacity")                 \
  X(MISALIGNED, "misaligned")             \
  X(UNINITIALIZED, "uninitialized")       \
  X(PIPE_RACE, "pipe-race")               \
  X(CORE_RACE, "core-race")               \
  X(CACHE_LINE, "cache-line")             \
  X(DEADLOCK, "deadlock")                 \
  X(QUEUE_MISUSE, "queue-misuse")         \
  X(INVALID_ARGUMENT, "invalid-argument") \
  X(INTEGER_OVERFLOW, "integer-overflow") \
  X(USE_AFTER_FREE, "use-after-free")     \
  X(STREAM_RACE, "stream-race")           \
  X(LAUNCH_ORDER, "launch-order")         \
  X(CAPTURE, "capture")

typedef enum ow_hazard {
  OW_NO_HAZARD,
#define OW_ENUMERATOR(NAME, name) OW_HAZARD_##NAME,
  OW_HAZARDS(OW_ENUMERATOR)
#undef OW_ENUMERATOR
} ow_hazard;

typedef enum ow_log_level {
  OW_LOG_DEBUG = 0,
  OW_LOG_INFO = 1,
  OW_LOG_WARNING = 2,
  OW_LOG_ERROR = 3,
  OW_LOG_NONE = 4
} ow_log_level;
