// Device memory is host memory, so the two kinds differ in name only.
#include "errors.h"

using opwright::acl::as_stream;
using opwright::acl::check;
using opwright::acl::Failure;
using opwright::acl::guarded;

namespace {

void check_destination(const void* dst, size_t capacity, size_t bytes) {
  if (bytes > capacity) {
    throw Failure{ACL_ERROR_INVALID_PARAM, std::to_string(bytes) +
                                               " bytes do not fit in a destination of " +
                                               std::to_string(capacity)};
  }
  check(ow_check_range(dst, bytes));
}

template <typename CopyRow>
void copy_rows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
               size_t height, CopyRow copy_row) {
  if (width > dst_pitch || width > src_pitch)
    throw Failure{ACL_ERROR_INVALID_PARAM, "the width exceeds a pitch"};
  if (width == 0 || height == 0) return;
  check(ow_check_range(dst, (height - 1) * dst_pitch + width));
  check(ow_check_range(src, (height - 1) * src_pitch + width));
  for (size_t row = 0; row < height; ++row) {
    copy_row(static_cast<char*>(dst) + row * dst_pitch,
             static_cast<const char*>(src) + row * src_pitch);
  }
}

aclError allocate(const char* call, void** address, size_t bytes) {
  return guarded(call, [&] { check(ow_malloc_device_only(address, bytes)); });
}

}  // namespace

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, address, bytes);
}

aclError aclrtMallocAlign32(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, address, bytes);
}

aclError aclrtMallocCached(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, address, bytes);
}

aclError aclrtMallocHost(void** address, size_t bytes) {
  return guarded(__func__, [&] { check(ow_malloc(address, bytes)); });
}

aclError aclrtFree(void* address) {
  return guarded(__func__, [&] { check(ow_free(address)); });
}

aclError aclrtFreeHost(void* address) {
  return guarded(__func__, [&] { check(ow_free(address)); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*memory*/, size_t* free_bytes, size_t* total_bytes) {
  return guarded(__func__, [&] { check(ow_memory_info(free_bytes, total_bytes)); });
}

aclError aclrtMemcpy(void* dst, size_t dst_bytes, const void* src, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return guarded(__func__, [&] {
    check_destination(dst, dst_bytes, bytes);
    check(ow_memcpy(dst, src, bytes));
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t dst_bytes, const void* src, size_t bytes,
                          aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return guarded(__func__, [&] {
    check_destination(dst, dst_bytes, bytes);
    check(ow_stream_copy(as_stream(stream), dst, src, bytes));
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                       size_t height, aclrtMemcpyKind /*kind*/) {
  return guarded(__func__, [&] {
    copy_rows(dst, dst_pitch, src, src_pitch, width, height,
              [&](void* to, const void* from) { check(ow_memcpy(to, from, width)); });
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                            size_t width, size_t height, aclrtMemcpyKind /*kind*/,
                            aclrtStream stream) {
  return guarded(__func__, [&] {
    copy_rows(dst, dst_pitch, src, src_pitch, width, height, [&](void* to, const void* from) {
      check(ow_stream_copy(as_stream(stream), to, from, width));
    });
  });
}

aclError aclrtMemset(void* dst, size_t dst_bytes, int32_t value, size_t bytes) {
  return guarded(__func__, [&] {
    check_destination(dst, dst_bytes, bytes);
    check(ow_memset(dst, value, bytes));
  });
}

aclError aclrtMemsetAsync(void* dst, size_t dst_bytes, int32_t value, size_t bytes,
                          aclrtStream stream) {
  return guarded(__func__, [&] {
    check_destination(dst, dst_bytes, bytes);
    check(ow_stream_fill(as_stream(stream), dst, value, bytes));
  });
}
