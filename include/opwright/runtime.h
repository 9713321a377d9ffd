// The virtual device, as C. Every function is thread-safe, and one that fails leaves its reason in
// ow_last_error(). A null stream is the default stream, which does not wait for the others.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "opwright/export.h"
#include "opwright/status.h"

typedef struct ow_stream ow_stream;
typedef struct ow_event ow_event;

// The default stream too, for callers that take null for none.
#define OW_DEFAULT_STREAM ((ow_stream*)1)

OW_API const char* ow_version(void);

// The calling thread's latest failure. Valid until its next one.
OW_API const char* ow_last_error(void);

OW_API void ow_log(ow_log_level level, const char* message);

typedef struct ow_soc {
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t is_modelled;  // zero for a chip that runs on the A2 model in place of its own
} ow_soc;

// OPWRIGHT_SOC, else what the program was built for, else Ascend910B1. The text is never freed.
OW_API const char* ow_soc_name(void);
OW_API ow_soc ow_soc_describe(const char* name);
// Kernel binaries call this as they load, with a SoC or an architecture name.
OW_API ow_status ow_soc_built_for(const char* name);

// Device memory is zeroed host memory, aligned to a page.
OW_API ow_status ow_malloc(void** address, size_t bytes);
// The same, for memory that the host reaches only through copies. Checks take it to hold no values.
OW_API ow_status ow_malloc_device_only(void** address, size_t bytes);
// Returns immediately. The pages stay mapped until work that is already queued has run.
OW_API ow_status ow_free(void* address);
// Fails if `address` lies in a device allocation that ends before `address + bytes`.
OW_API ow_status ow_check_range(const void* address, size_t bytes);
// At once, whatever is queued.
OW_API ow_status ow_memcpy(void* dst, const void* src, size_t bytes);
OW_API ow_status ow_memset(void* dst, int value, size_t bytes);
OW_API ow_status ow_memory_info(size_t* free_bytes, size_t* total_bytes);

OW_API ow_status ow_stream_create(ow_stream** stream);
// Waits for the stream's work, and returns its failure if there is one.
OW_API ow_status ow_stream_destroy(ow_stream* stream);
// Returns the first failure since the last synchronisation; the work queued behind that failure was
// skipped. A negative timeout waits for ever.
OW_API ow_status ow_stream_synchronize(ow_stream* stream, int64_t timeout_ms);
OW_API ow_status ow_stream_is_idle(ow_stream* stream, int* is_idle);
OW_API ow_status ow_device_synchronize(int64_t timeout_ms);

// These return immediately.
OW_API ow_status ow_stream_copy(ow_stream* stream, void* dst, const void* src, size_t bytes);
OW_API ow_status ow_stream_fill(ow_stream* stream, void* dst, int value, size_t bytes);
OW_API ow_status ow_stream_record(ow_stream* stream, ow_event* event);
// Holds later work until the event's latest record is reached. Without a record it holds nothing.
OW_API ow_status ow_stream_wait(ow_stream* stream, ow_event* event);
// Forgets the event's record. Waits that are already queued keep theirs.
OW_API ow_status ow_event_reset(ow_event* event);

OW_API ow_status ow_event_create(ow_event** event);
OW_API ow_status ow_event_destroy(ow_event* event);
OW_API ow_status ow_event_synchronize(ow_event* event, int64_t timeout_ms);
typedef enum ow_event_state {
  OW_EVENT_UNRECORDED = 0,
  OW_EVENT_PENDING = 1,
  OW_EVENT_REACHED = 2
} ow_event_state;
OW_API ow_status ow_event_query(ow_event* event, ow_event_state* state);
OW_API ow_status ow_event_elapsed_ms(ow_event* start, ow_event* end, float* milliseconds);

// The cores that each block of a launch gets.
typedef enum ow_block_shape {
  OW_BLOCK_VECTOR = 0,
  OW_BLOCK_CUBE = 1,
  OW_BLOCK_CUBE_AND_VECTOR = 2,
  OW_BLOCK_CUBE_AND_TWO_VECTORS = 3
} ow_block_shape;

typedef struct ow_kernel_call {
  const char* name;
  void (*entry)(const void* arguments);  // runs once on each core
  const void* arguments;                 // copied bytewise, to an address aligned to 64
  size_t argument_bytes;
  uint32_t blocks;
  ow_block_shape shape;
} ow_kernel_call;

// Returns immediately. A refused call also fails the stream, as `<<<>>>` has no result to check.
OW_API ow_status ow_launch(ow_stream* stream, const ow_kernel_call* call);
// The result of the calling thread's latest ow_launch.
OW_API ow_status ow_last_launch_status(void);
