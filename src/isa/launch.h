// How firmware starts an Ascend C kernel. This is C.
#ifndef OW_LAUNCH_H
#define OW_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a parameter of the kernel points to.
typedef struct ow_job_region {
  void* data;
  size_t bytes;
  int is_writable;
} ow_job_region;

typedef struct ow_job {
  const ow_job_region* regions;  // the inputs, the outputs, the workspace and the tiling data
  size_t region_count;
  uint32_t blocks;  // they run one after another
  uint8_t* buffer;  // it stands in for UB
  size_t buffer_bytes;
  size_t used_bytes;   // of the buffer, once it has run
  const char* reason;  // why it failed
} ow_job;

// Returns 0, or 2 if the kernel was stopped. One kernel runs at a time in a module.
int32_t ow_run_job(ow_job* job, void (*kernel)(const ow_job_region*));

#ifdef __cplusplus
}
#endif

#endif
