// PyTorch's allocators, over the core's cache.
#pragma once

#include <c10/core/Allocator.h>

#include "streams.h"

namespace opwright::bridge {

void start_memory();

// Of the current device and its current stream.
c10::Allocator* device_allocator();
c10::Allocator* pinned_allocator();
bool is_pinned(const void* address);

// While it exists, this thread's CPU tensors take their memory from a stream's cache, so that the
// results of a CPU operator need no copy. Not under a check, which needs allocations of the
// tensors' exact sizes.
class DeviceScratch {
 public:
  explicit DeviceScratch(ow_stream* stream);
  DeviceScratch(const DeviceScratch&) = delete;
  DeviceScratch& operator=(const DeviceScratch&) = delete;
  ~DeviceScratch();

 private:
  ow_stream* outer_;
};

}  // namespace opwright::bridge
