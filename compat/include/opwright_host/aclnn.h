// What the generated aclnn functions call.
#pragma once

#include "aclnn/acl_meta.h"
#include "opwright/operator_library.h"

// One for each operator, in static storage. Its address also tells which package it belongs to.
typedef struct opwright_acl_function {
  const char* operator_name;
  ow_library_entry linked;  // null where the operator is in an installed package
  void* loaded;             // null at first
} opwright_acl_function;

// `kinds` has a letter for each input, attribute and output, and `arguments` a pointer:
//   t, l      an aclTensor, an aclTensorList
//   I, F, B   an aclIntArray, an aclFloatArray, an aclBoolArray
//   i, f, b   an int64_t, a double, a bool
//   s         a C string
ACL_API aclnnStatus opwright_acl_plan(opwright_acl_function* function, const char* kinds,
                                      const void* const* arguments, uint64_t* workspace_bytes,
                                      aclOpExecutor** executor);
ACL_API aclnnStatus opwright_acl_execute(void* workspace, uint64_t workspace_bytes,
                                         aclOpExecutor* executor, aclrtStream stream);
