// What an operator library exports, and what its functions are called with. Users store libraries,
// so these layouts change only with OW_LIBRARY_ABI_VERSION, and every old version stays readable.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "opwright/dtype.h"
#include "opwright/format.h"
#include "opwright/runtime.h"

#define OW_LIBRARY_ABI_VERSION 1
// The name of a library's one function, an ow_library_entry.
#define OW_LIBRARY_ENTRY opwright_library

enum { OW_MAX_RANK = 25, OW_MAX_WORKSPACES = 16 };
// A kernel's own workspace lies behind this much.
enum { OW_SYSTEM_WORKSPACE_BYTES = 16 << 20 };

// ---- Definitions

typedef enum ow_value_kind {
  OW_VALUE_ABSENT = 0,
  OW_VALUE_INT = 1,    // int64_t
  OW_VALUE_FLOAT = 2,  // double
  OW_VALUE_BOOL = 3,   // uint8_t
  OW_VALUE_TEXT = 4,   // char, with no need for a terminator
  OW_VALUE_INTS = 5,
  OW_VALUE_FLOATS = 6,
  OW_VALUE_BOOLS = 7,
  OW_VALUE_INT_LISTS = 8,  // ow_value
  OW_VALUE_GRAPH = 9       // ow_graph, only for built-in operators
} ow_value_kind;

typedef struct ow_value {
  uint32_t kind;
  size_t count;
  const void* data;
} ow_value;

typedef enum ow_arity { OW_REQUIRED = 0, OW_OPTIONAL = 1, OW_LIST = 2 } ow_arity;

typedef enum ow_port_flag {
  OW_PORT_TILING_READS = 1,  // its values, not only its shape
  OW_PORT_INFERENCE_READS = 2,
  OW_PORT_ANY_STRIDES = 4,  // the kernel gets it as it is
  OW_PORT_STARTS_AT_ZERO = 8,
  OW_PORT_FREE_DTYPES = 16,  // they combine with all others, instead of by position
  OW_PORT_FREE_FORMATS = 32,
  OW_PORT_FOLLOWS_DTYPE = 64,
  OW_PORT_FOLLOWS_FORMAT = 128,
  OW_PORT_FOLLOWS_SHAPE = 256,
  OW_PORT_DEVICE_TILING = 512  // the tiling that reads it may run in stream order
} ow_port_flag;

// An input or an output.
typedef struct ow_port_def {
  const char* name;
  uint32_t arity;
  uint32_t flags;
  const int32_t* dtypes;
  size_t dtype_count;
  const int32_t* formats;
  size_t format_count;
  const char* followed;  // an input's name, or null
} ow_port_def;

typedef struct ow_attribute_def {
  const char* name;
  uint32_t is_required;
  ow_value fallback;  // its kind is the attribute's
} ow_attribute_def;

// A class of tiling data, as source code for kernels.
typedef struct ow_tiling_class {
  const char* name;
  const char* source;
  uint32_t has_key;  // else it is the operator's default
  uint64_t key;
} ow_tiling_class;

// ---- Shape inference and tiling

typedef struct ow_shape {
  uint32_t rank;
  uint32_t input_number;  // of the tensor that it came from, counted from 1; else 0
  int64_t dims[OW_MAX_RANK];
} ow_shape;

typedef struct ow_host_tensor {
  ow_shape shape;
  ow_shape storage_shape;
  int32_t dtype;
  int32_t format;
  void* data;
} ow_host_tensor;

// Which of a call's tensors belong to a port.
typedef struct ow_host_port {
  size_t first;
  size_t count;
} ow_host_port;

typedef struct ow_host_tensors {
  ow_host_tensor* tensors;
  size_t tensor_count;
  const ow_host_port* ports;
  size_t port_count;
} ow_host_tensors;

typedef struct ow_host_list {
  size_t count;
  const void* data;
} ow_host_list;

// Each points to an int64_t, a float, a bool, a C string, or an ow_host_list of those or of lists.
typedef struct ow_host_attributes {
  size_t count;
  const void* const* values;
} ow_host_attributes;

typedef struct ow_host_buffer {
  size_t capacity;
  size_t bytes;  // may exceed the capacity, which fails the call
  void* data;
} ow_host_buffer;

typedef struct ow_platform {
  const char* soc_name;
  ow_soc soc;
} ow_platform;

typedef struct ow_host_call {
  const char* name;
  ow_host_tensors inputs;
  ow_host_tensors outputs;
  ow_host_attributes attributes;
  ow_platform platform;
  const void* compile_info;

  ow_host_buffer tiling;
  uint64_t tiling_key;
  uint32_t blocks;
  uint32_t workspace_count;
  size_t workspaces[OW_MAX_WORKSPACES];

  // The highest axis that was asked of an input that lacks it.
  uint32_t missing_axis_input;  // counted from 1; 0 for none
  uint32_t missing_axis;
  char exception[256];  // the text of one that the function threw
} ow_host_call;

// Returns zero on success. `state` is the definition's.
typedef uint32_t (*ow_host_function)(const void* state, ow_host_call* call);

typedef struct ow_operator_def {
  const char* name;
  const ow_port_def* inputs;
  size_t input_count;
  const ow_port_def* outputs;
  size_t output_count;
  const ow_attribute_def* attributes;
  size_t attribute_count;
  const char* const* chips;
  size_t chip_count;
  const char* kernel_file;  // without its extension; these two may be null
  const char* kernel_name;
  const ow_tiling_class* tiling_classes;
  size_t tiling_class_count;
  const char* problem;  // why it cannot be used, or null

  const void* state;
  ow_host_function infer_shapes;  // each may be null
  ow_host_function infer_dtypes;
  ow_host_function tile;
} ow_operator_def;

// ---- Kernels

typedef struct ow_kernel_request {
  void* const* arguments;  // inputs, outputs, the user's workspace and the tiling data
  unsigned char* system_workspace;
  uint64_t tiling_key;
  uint32_t blocks;
  // Runs the kernel, whose arguments last only until this returns.
  void (*run)(struct ow_kernel_request* request, const ow_kernel_call* call);
} ow_kernel_request;

typedef struct ow_kernel {
  void (*launch)(ow_kernel_request* request);
  const uint64_t* keys;
  size_t key_count;  // zero for a kernel that takes any
} ow_kernel;

typedef struct ow_kernel_row {
  const char* operator_name;
  const int32_t* types;  // a dtype and a format for each input, then for each output
  size_t port_count;
  const ow_kernel* kernel;
} ow_kernel_row;

// ---- Libraries

typedef const struct ow_library_table* (*ow_library_entry)(void);

// All that it points to lasts as long as the library.
typedef struct ow_library_table {
  uint32_t abi_version;
  const ow_operator_def* operators;
  size_t operator_count;
  const ow_kernel_row* kernels;
  size_t kernel_count;
  const ow_library_entry* parts;  // further tables
  size_t part_count;
} ow_library_table;
