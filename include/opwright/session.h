// Compiles and runs graphs, as C. Every function is thread-safe. Callbacks run inside calls of this
// interface and of ow_stream_synchronize, on the caller's thread, and never on a worker.
#pragma once

#include "opwright/graph.h"

typedef struct ow_session ow_session;

typedef enum ow_session_flag { OW_SESSION_TILING_OFFLOAD = 1 } ow_session_flag;

// Zero threads are all that the process has.
OW_API ow_status ow_session_create(int threads, uint32_t flags, ow_session** session);
// Queued runs go on, and their outputs stay good.
OW_API void ow_session_destroy(ow_session* session);

// Compiles it.
OW_API ow_status ow_session_add_graph(ow_session* session, uint64_t id, const ow_graph* graph);
OW_API ow_status ow_session_remove_graph(ow_session* session, uint64_t id);
// The graph as it was compiled, which the caller destroys.
OW_API ow_status ow_session_graph(const ow_session* session, uint64_t id, ow_graph** graph);

// New arrays, in a list that is good until the thread's next run.
typedef struct ow_outputs {
  ow_array* const* arrays;
  size_t count;
} ow_outputs;

// Blocks.
OW_API ow_status ow_session_run(ow_session* session, uint64_t id, const ow_array* const* inputs,
                                size_t count, ow_outputs* outputs);
// Returns immediately, unless shapes or tiling on the host depend on values. Keeps the inputs until
// the run ends. A failure surfaces in the stream, and in ow_array_wait.
OW_API ow_status ow_session_run_async(ow_session* session, uint64_t id, ow_stream* stream,
                                      const ow_array* const* inputs, size_t count,
                                      ow_outputs* outputs);
// Runs it once, and gives a table for people and a trace for Perfetto.
OW_API ow_status ow_session_profile(ow_session* session, uint64_t id, const ow_array* const* inputs,
                                    size_t count, const char** table, const char** trace);
// A copy, once the queued runs have ended.
OW_API ow_status ow_session_variable(ow_session* session, const char* name, ow_array** value);

typedef struct ow_block {
  void* address;
  size_t bytes;
  void* handle;  // the allocator's own
} ow_block;

// In these two structures, a callback returns null, or why it has failed. `release` is called once,
// after the last use of `context`, even if the function that is given them fails.

typedef struct ow_allocator {
  void* context;
  const char* (*allocate)(void* context, size_t bytes, ow_block* block);
  void (*free)(void* context, const ow_block* block);  // once neither the caller nor a run holds it
  void (*release)(void* context);
} ow_allocator;

typedef struct ow_pattern_pass {
  const char* name;
  const ow_graph* pattern;  // of one output; its inputs match any values
  void* context;
  // Gives a new graph of such inputs, which it hands over, or leaves it null to keep the match.
  const char* (*replace)(void* context, const ow_tensor* inputs, size_t count,
                         ow_graph** replacement);
  void (*release)(void* context);
} ow_pattern_pass;

// It allocates the outputs of the runs on that stream.
OW_API ow_status ow_session_register_allocator(ow_session* session, ow_stream* stream,
                                               const ow_allocator* allocator);
// Blocks that are still in use go back to it later.
OW_API ow_status ow_session_unregister_allocator(ow_session* session, ow_stream* stream);
// For the graphs that are added from now on.
OW_API ow_status ow_session_add_pass(ow_session* session, const ow_pattern_pass* pass);
