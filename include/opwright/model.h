// Loads and runs ONNX, LiteRT and compiled .owm models, as C. Every function is thread-safe, and
// one that fails leaves its reason in ow_last_error().
#pragma once

#include "opwright/graph.h"

typedef struct ow_model ow_model;

typedef enum ow_precision {
  OW_PRECISION_FLOAT32 = 0,
  OW_PRECISION_BFLOAT16 = 1  // of the factors in products with weights
} ow_precision;

typedef struct ow_named_shape {
  const char* name;
  const int64_t* dims;  // -1 leaves a size open
  size_t rank;
} ow_named_shape;

// Zeros are the defaults.
typedef struct ow_model_options {
  size_t size;  // of this structure, which may grow
  int threads;  // zero for all that the process has
  ow_precision precision;
  const ow_library* library;     // of custom operators; it may be closed afterwards
  const ow_named_shape* shapes;  // for inputs whose shapes the file leaves open
  size_t shape_count;
} ow_model_options;

// The file is mapped, so it may be replaced or removed while the model lives, but not written to.
// `options` may be null.
OW_API ow_status ow_model_load(const char* path, const ow_model_options* options, ow_model** model);
// Copies the bytes.
OW_API ow_status ow_model_load_bytes(const void* bytes, size_t count,
                                     const ow_model_options* options, ow_model** model);
// Outputs outlive it.
OW_API void ow_model_destroy(ow_model* model);

// Good while the model is.
typedef struct ow_model_port {
  const char* name;
  const char* description;  // such as "float32[batch, 3]"
  int32_t dtype;
  int32_t rank;                   // -1 if the file does not say
  const int64_t* dims;            // -1 for an open size
  const char* const* size_names;  // such as "batch", or empty
} ow_model_port;

OW_API size_t ow_model_input_count(const ow_model* model);
OW_API size_t ow_model_output_count(const ow_model* model);
// Null past the last.
OW_API const ow_model_port* ow_model_input(const ow_model* model, size_t index);
OW_API const ow_model_port* ow_model_output(const ow_model* model, size_t index);

// Blocks. `outputs` gets a new array for each. `into` is null, or has a tensor for each output:
// where that has data, it is the caller's dense memory, and the output is written there.
OW_API ow_status ow_model_run(const ow_model* model, const ow_array* const* inputs, size_t count,
                              const ow_tensor* into, ow_array** outputs);
// A LiteRT model carries its state from run to run. This sets it back to what it was at first.
OW_API ow_status ow_model_reset(const ow_model* model);
// As ow_session_profile.
OW_API ow_status ow_model_profile(const ow_model* model, const ow_array* const* inputs,
                                  size_t count, const char** table, const char** trace);
// The graph as it was compiled, which the caller destroys.
OW_API ow_status ow_model_graph(const ow_model* model, ow_graph** graph);
// As .owm. The path has either the whole new file or what it had before.
OW_API ow_status ow_model_save(const ow_model* model, const char* path);

// For people: its inputs, outputs, operators and memory. Where it is not supported, the text says
// what is lacking, and `is_supported` gets zero.
OW_API ow_status ow_model_inspect(const char* path, const ow_model_options* options,
                                  const char** text, int* is_supported);
// A table of ONNX's operators that are supported, in Markdown.
OW_API const char* ow_onnx_operators(void);
