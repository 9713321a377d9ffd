// Builds graphs, as C. A function that fails leaves its reason in ow_last_error(), and changes
// nothing. Text that a function gives is good until the thread's next call that gives text.
#pragma once

#include "opwright/operators.h"

// ---- Arrays: dense, and thread-safe

typedef struct ow_array ow_array;

// Lends the tensor's memory, or copies it if `release` is null or it is not dense and aligned.
// `release` is called once in any case, inside a later call of this interface, and never by a
// worker.
OW_API ow_status ow_array_wrap(const ow_tensor* tensor, void (*release)(void* context),
                               void* context, ow_array** array);
// Good while the array is. A run may still be writing the data.
OW_API ow_tensor ow_array_describe(const ow_array* array);
// Blocks until the run that gives it has ended, and returns that run's failure.
OW_API ow_status ow_array_wait(const ow_array* array);
// Queued runs keep the memory for as long as they need it.
OW_API void ow_array_release(ow_array* array);

// ---- Graphs: immutable

typedef struct ow_graph ow_graph;

OW_API size_t ow_graph_output_count(const ow_graph* graph);
OW_API ow_status ow_graph_describe(const ow_graph* graph, const char** text);
// Writes `folder`/ge_onnx_*.pbtxt.
OW_API ow_status ow_graph_dump(const ow_graph* graph, const char* folder, const char** path);
// On the operators' plain references, without compiling. `outputs` gets a new array for each.
OW_API ow_status ow_graph_evaluate(const ow_graph* graph, const ow_array* const* inputs,
                                   size_t count, ow_array** outputs);
OW_API void ow_graph_destroy(ow_graph* graph);

// ---- Builders: one thread at a time

typedef struct ow_builder ow_builder;

// A tensor in a graph that is being built.
typedef struct ow_edge {
  uint32_t builder;
  uint32_t index;
} ow_edge;

typedef struct ow_edges {
  const ow_edge* edges;
  size_t count;
} ow_edges;

typedef struct ow_named_value {
  const char* name;
  ow_value value;
} ow_named_value;

typedef struct ow_node {
  const char* op;
  uint32_t is_built_in;    // else a library's operator of that name comes first
  const ow_edges* inputs;  // by port; optional ones at the end may be left out
  size_t input_count;
  const ow_named_value* attributes;
  size_t attribute_count;
  const char* name;    // these two may be null
  const char* origin;  // such as "model.py:12", for errors
} ow_node;

OW_API ow_status ow_builder_create(const char* name, ow_builder** builder);
OW_API void ow_builder_destroy(ow_builder* builder);
// The library may be closed afterwards.
OW_API ow_status ow_builder_use(ow_builder* builder, const ow_library* library);

// A size of -1 is known only at run time.
OW_API ow_status ow_builder_input(ow_builder* builder, const char* name, int32_t dtype,
                                  const int64_t* dims, size_t rank, ow_edge* edge);
// These copy the values.
OW_API ow_status ow_builder_constant(ow_builder* builder, const ow_tensor* values, ow_edge* edge);
OW_API ow_status ow_builder_variable(ow_builder* builder, const char* name,
                                     const ow_tensor* initial, ow_edge* edge);
// An int, a float or a bool, which takes its type from the operands beside it.
OW_API ow_status ow_builder_number(ow_builder* builder, ow_value number, ow_edge* edge);
// The outputs have neighbouring indices.
OW_API ow_status ow_builder_add(ow_builder* builder, const ow_node* node, ow_edge* first_output,
                                size_t* output_count);
// The variable has that value from the next run on.
OW_API ow_status ow_builder_assign(ow_builder* builder, ow_edge variable, ow_edge value);
// A control edge: the node that gives `later` waits for the one that gives `earlier`.
OW_API ow_status ow_builder_order(ow_builder* builder, ow_edge earlier, ow_edge later);
// Good until the builder's next change. Only a constant has data.
OW_API ow_status ow_builder_describe(const ow_builder* builder, ow_edge edge, ow_tensor* tensor);
OW_API ow_status ow_builder_build(ow_builder* builder, ow_edges outputs, ow_graph** graph);

// A line for each built-in operator, with its inputs and attributes.
OW_API const char* ow_built_in_operators(void);
// OW_DTYPE_UNDEFINED, with a reason, if there is none.
OW_API int32_t ow_dtype_named(const char* name);
