// What a framework's device is built from: the task queue, a cache of memory, and capture. Every
// function is thread-safe, and one that fails leaves its reason in ow_last_error().
#pragma once

#include "opwright/runtime.h"

// ---- The task queue
// It lies on the host, before all streams, and takes its entries in order on another thread. Work
// that is given to a stream directly overtakes them.

typedef struct ow_task {
  const char* name;
  void* context;
  const char* (*run)(void* context);  // gives null, or why it has failed
  void (*release)(void* context);     // inside a later call of the queue, never on a worker
} ow_task;

// Returns immediately unless the queue is full. This and the next fail once for an entry that has
// failed, behind which the others were discarded.
OW_API ow_status ow_queue_push(const ow_task* task);
// Waits until every entry has given its work to a stream. Inside an entry it fails.
OW_API ow_status ow_queue_drain(void);
// As ow_stream_record and ow_stream_wait, in their turn.
OW_API ow_status ow_queue_record(ow_stream* stream, ow_event* event);
OW_API ow_status ow_queue_wait(ow_stream* stream, ow_event* event);
// Zero where TASK_QUEUE_ENABLE or ASCEND_LAUNCH_BLOCKING has turned it off; else 1 or 2.
OW_API int ow_queue_level(void);

// ---- Work that the caller does in a stream's place

typedef struct ow_region {
  const void* data;
  size_t element_bytes;
  size_t rank;
  const int64_t* dims;
  const int64_t* strides;  // in elements
  int is_written;
} ow_region;

// Waits for the queue and the stream, and returns their failure. For checks, that orders nothing.
OW_API ow_status ow_turn_await(ow_stream* stream);
// Checks take the work for an entry of the queue.
OW_API ow_status ow_turn_announce(ow_stream* stream, const char* name, const ow_region* regions,
                                  size_t count);
OW_API int ow_is_checked(void);
// The line of a script that this thread's calls come from, for reports.
OW_API void ow_note_script_line(const char* file, uint32_t line);

// ---- Ctrl-C in an interpreter, whose handler only notes the signal

// From now on, SIGINT stops all running and queued work while the main thread waits for some, and
// the handler is called too. That thread asks `is_wanted` whenever the handler was installed anew.
OW_API void ow_stop_on_interrupt(int (*is_wanted)(void));

// ---- Cached memory
// A block belongs to a stream, whose later work may get it as soon as it is freed.

typedef struct ow_cache_figures {
  uint64_t allocated_bytes;  // each size is rounded up to 512
  uint64_t peak_allocated_bytes;
  uint64_t reserved_bytes;
  uint64_t peak_reserved_bytes;
  uint64_t blocks;
  uint64_t segments;
} ow_cache_figures;

// Scratch does not count as allocated until it is claimed.
OW_API ow_status ow_cache_allocate(size_t bytes, ow_stream* stream, int is_scratch, void** address);
// These two give zero for an address that is no block's.
OW_API int ow_cache_claim(void* address);
OW_API int ow_cache_free(void* address);
// Once freed, the block is not reused before that stream has caught up.
OW_API ow_status ow_cache_use_on(void* address, ow_stream* stream);
// Gives back the segments that hold no block in use.
OW_API ow_status ow_cache_empty(void);
OW_API ow_cache_figures ow_cache_read_figures(void);
OW_API void ow_cache_reset_peaks(void);

// ---- Capture

typedef struct ow_capture ow_capture;
typedef struct ow_recording ow_recording;

// Whose copies and fills that belong to no stream are refused meanwhile.
typedef enum ow_capture_mode {
  OW_CAPTURE_GLOBAL = 0,
  OW_CAPTURE_THREAD_LOCAL = 1,
  OW_CAPTURE_RELAXED = 2
} ow_capture_mode;

// From now on the stream's work is recorded and not run, and so is that of a stream that waits for
// one of its events. Their blocks come from a pool that only captures with that number share.
OW_API ow_status ow_capture_begin(ow_stream* stream, ow_capture_mode mode, uint64_t pool,
                                  ow_capture** capture);
// Null unless the stream is being captured.
OW_API ow_capture* ow_capture_of(ow_stream* stream);
// Hands over what was recorded since the last time, or null. It waits for the task queue.
OW_API ow_status ow_capture_take(ow_capture* capture, ow_recording** recording);
// Always fails, and so will the capture's end.
OW_API ow_status ow_capture_refuse(ow_capture* capture, const char* call, const char* remedy);
// Fails with the first refusal, even if the program has ignored that.
OW_API ow_status ow_capture_end(ow_capture* capture);
// Waits for all streams, and lets go of the pool.
OW_API void ow_capture_destroy(ow_capture* capture);

// Returns immediately. It is one submission, however much was recorded.
OW_API ow_status ow_recording_replay(const ow_recording* recording, ow_stream* stream);
OW_API void ow_recording_destroy(ow_recording* recording);
