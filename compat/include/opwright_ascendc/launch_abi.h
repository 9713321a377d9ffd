// What a library of kernels and the ACL library share.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "opwright/export.h"

// Exported as opwright_kernel_<name>, for aclrtBinaryGetFunction.
typedef struct opwright_kernel_entry {
  void (*launch)(uint32_t blocks, void* stream, const void* const* arguments);
  size_t parameter_count;
  const size_t* parameter_bytes;
} opwright_kernel_entry;

// The calling thread's latest launch, as an aclError.
OW_API int opwright_acl_launch_result(void);
