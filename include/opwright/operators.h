// Loads operator libraries and calls their operators, as C. Every function is thread-safe, and one
// that fails leaves its reason in ow_last_error().
#pragma once

#include "opwright/operator_library.h"

typedef struct ow_library ow_library;
typedef struct ow_operator ow_operator;
typedef struct ow_plan ow_plan;

// The files, and `linked` unless it is null, together make one library. Where two have a kernel for
// the same types, the first wins. Their code stays loaded for the life of the process. A path
// may also be the folder of an installed package.
OW_API ow_status ow_library_open(const char* const* paths, size_t path_count,
                                 ow_library_entry linked, ow_library** library);
// With the kernels that an installed package has for that operator. Gives null if it has none.
OW_API ow_status ow_package_open(const char* folder, const char* name, ow_library** library);
// Ends its operators too. Plans outlive it.
OW_API void ow_library_close(ow_library* library);
OW_API size_t ow_library_size(const ow_library* library);
// In the order of their names.
OW_API const ow_operator* ow_library_operator(const ow_library* library, size_t index);
OW_API ow_status ow_library_find(const ow_library* library, const char* name,
                                 const ow_operator** found);

OW_API const ow_operator_def* ow_operator_definition(const ow_operator* op);
// The rows of data types that it accepts. Ports count the inputs, and then the outputs.
OW_API size_t ow_operator_row_count(const ow_operator* op);
OW_API int32_t ow_operator_dtype(const ow_operator* op, size_t row, size_t port);
// The schema, for people.
OW_API const char* ow_operator_description(const ow_operator* op);

typedef enum ow_tensor_flag {
  // Not from ow_malloc, so the kernel may get a copy.
  OW_TENSOR_ON_HOST = 1,
  OW_TENSOR_READ_ONLY = 2,
  // An output with no values yet. The kernel finds zeros in it.
  OW_TENSOR_FRESH = 4,
  // A graph's value that does not exist yet: it has no data, and a size may be -1.
  OW_TENSOR_UNSET = 8,
  // With OW_TENSOR_ON_HOST: the kernel gets a copy in any case.
  OW_TENSOR_COPIED = 16
} ow_tensor_flag;

typedef struct ow_tensor {
  void* data;
  int32_t dtype;
  int32_t format;  // or OW_FORMAT_ANY
  uint32_t flags;
  uint32_t rank;
  const int64_t* dims;
  const int64_t* strides;  // in elements; null for a dense tensor
  uint32_t storage_rank;   // these two only for a format with a shape of its own
  const int64_t* storage_dims;
} ow_tensor;

// The tensors of one input or output: none where an optional one is left out.
typedef struct ow_tensors {
  const ow_tensor* tensors;
  size_t count;
} ow_tensors;

// Each array has an element for each of the operator's inputs, attributes or outputs.
typedef struct ow_call {
  const ow_tensors* inputs;
  const ow_value* attributes;
  const ow_tensors* outputs;
} ow_call;

typedef struct ow_tensor_type {
  int32_t dtype;
  int32_t format;
  ow_shape shape;
  int32_t updated_input;  // the input that is this output too, or -1
} ow_tensor_type;

// Gives the type of each output that the call lacks. `types` has an element for every output.
OW_API ow_status ow_operator_infer(const ow_operator* op, const ow_call* call,
                                   ow_tensor_type* types);
// Blocks, and belongs to no stream.
OW_API ow_status ow_operator_run(const ow_operator* op, const ow_call* call);

// Checks the call and computes its tiling. The plan copies the description, but not the tensors.
OW_API ow_status ow_operator_plan(const ow_operator* op, const ow_call* call, ow_plan** plan);
OW_API size_t ow_plan_workspace_bytes(const ow_plan* plan);
// Returns immediately. The plan may then be destroyed, or launched again.
OW_API ow_status ow_plan_launch(const ow_plan* plan, void* workspace, size_t bytes,
                                ow_stream* stream);
OW_API void ow_plan_destroy(ow_plan* plan);

// Device memory from a pool, with whatever it last held. No queued work may use it on release.
typedef struct ow_buffer ow_buffer;
OW_API ow_status ow_buffer_acquire(size_t bytes, ow_buffer** buffer, void** address);
OW_API void ow_buffer_release(ow_buffer* buffer);
