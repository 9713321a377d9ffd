// Converts a model into a C module for firmware, as C. A function that fails leaves its reason in
// ow_last_error().
#pragma once

#include "opwright/operator_library.h"

// ---- What a plug-in sees. All of it is good until the hook returns.

typedef struct ow_aot_tensor {
  const char* name;        // any text
  const char* enumerator;  // its index in ctx->tensor_ptrs; empty until it is emitted
  const char* c_type;      // of an element; an unsigned integer where C has none
  int32_t dtype;           // undefined for an optional input that is left out
  size_t rank;
  const int64_t* dims;
  size_t bytes;
  const void* values;  // of a constant, else null
  size_t scale_count;  // zero if it is not quantised
  const float* scales;
  const int32_t* zero_points;
  int32_t quantised_axis;
} ow_aot_tensor;

typedef struct ow_aot_tensors {
  const ow_aot_tensor* const* tensors;
  size_t count;
} ow_aot_tensors;

typedef struct ow_aot_option {
  const char* name;  // what is nested has a path, such as "window.size" or "labels.0"
  ow_value value;    // a bool, a number, a text, or a list of integers or of floats
} ow_aot_option;

// A plug-in's own object. `release` may be null.
typedef struct ow_aot_object {
  void* self;
  void (*release)(void* self);
} ow_aot_object;

typedef struct ow_aot_node {
  const char* key;
  const char* custom_code;  // empty for a built-in operator
  const void* custom_options;
  size_t custom_options_bytes;
  const ow_aot_option* options;  // from that FlexBuffers map, or a built-in operator's
  size_t option_count;
  const char* options_error;  // why they could not be decoded, or empty
  ow_aot_tensors inputs;
  ow_aot_tensors outputs;
  const char* target;
  const char* prefix;
  // From the parser.
  const char* op_type;
  ow_aot_object parsed;
  // Empty until it is emitted.
  const char* name;  // as "custom_noop_0"
  ow_aot_tensors scratch;
  ow_aot_tensors state;
} ow_aot_node;

// ---- What it answers. Texts are copied, and objects are taken over.

typedef struct ow_aot_reply ow_aot_reply;

typedef struct ow_aot_hook {
  void (*call)(void* self, const ow_aot_node* node, ow_aot_reply* reply);
  ow_aot_object object;
} ow_aot_hook;

// From any hook: OW_INVALID_ARGUMENT or OW_UNSUPPORTED.
OW_API void ow_aot_refuse(ow_aot_reply* reply, ow_status status, const char* message);
// From a parser: the key of the operator class.
OW_API void ow_aot_set_parsed(ow_aot_reply* reply, const char* op_type, ow_aot_object parsed);
// From an operator class. `emit` is called once the whole model is planned.
OW_API void ow_aot_set_resolved(ow_aot_reply* reply, int has_init, ow_aot_hook emit);
OW_API void ow_aot_add_scratch(ow_aot_reply* reply, size_t bytes);
OW_API void ow_aot_add_state(ow_aot_reply* reply, size_t bytes);
// The first output may have the address of that input, which is of its size.
OW_API void ow_aot_may_overwrite(ow_aot_reply* reply, size_t input);
// From `emit`: src/NAME.c, or a header anywhere below src/ or include/.
OW_API void ow_aot_write_file(ow_aot_reply* reply, const char* path, const char* text,
                              size_t bytes);

// ---- Registries. One that is no longer changed may serve several threads.

typedef struct ow_aot_registry ow_aot_registry;

typedef enum ow_aot_table { OW_AOT_PARSERS = 0, OW_AOT_OPERATORS = 1 } ow_aot_table;

// It starts with the built-in operators.
OW_API ow_status ow_aot_registry_create(int allows_override, ow_aot_registry** registry);
OW_API void ow_aot_registry_destroy(ow_aot_registry* registry);
// Takes the hook over, even if it fails.
OW_API ow_status ow_aot_registry_add(ow_aot_registry* registry, ow_aot_table table, const char* key,
                                     ow_aot_hook hook, int overwrites);
// Calls `const char* ow_aot_plugin(ow_aot_registry*)` of a shared library, which gives null or why
// it failed.
OW_API ow_status ow_aot_registry_load(ow_aot_registry* registry, const char* path);
OW_API void ow_aot_registry_freeze(ow_aot_registry* registry);
OW_API int ow_aot_registry_is_frozen(const ow_aot_registry* registry);
// In order, and null past the last.
OW_API const char* ow_aot_registry_key(const ow_aot_registry* registry, ow_aot_table table,
                                       size_t index);
// Good until the thread's next call into opwright.
OW_API const char* ow_aot_custom_code_to_op_key(const char* code);

// ---- Converting

typedef struct ow_aot_setting {
  const char* key;  // of the configuration's top level
  const char* value;
} ow_aot_setting;

// Each source of settings overrides those before it. A pointer may be null.
typedef struct ow_aot_options {
  size_t size;  // of this structure, which may grow
  const char* config_path;
  const char* config_yaml;
  const ow_aot_setting* settings;
  size_t setting_count;
  const ow_aot_registry* registry;
} ow_aot_options;

// Blocks, and calls the hooks on this thread. A failed verification gives OW_KERNEL_FAULT, and any
// failure leaves the output as it was. `summary`, for people, is good until the thread's next call.
OW_API ow_status ow_aot_convert(const ow_aot_options* options, const char** summary);
