// PyTorch's streams of the device, as ACL's.
#pragma once

#include <c10/core/Stream.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include "acl/acl.h"
#include "opwright/framework.h"

namespace c10_npu {
namespace detail {

inline c10::impl::VirtualGuardImpl backend() {
  return c10::impl::VirtualGuardImpl(c10::DeviceType::PrivateUse1);
}

inline c10::Device device_at(c10::DeviceIndex index) {
  return {c10::DeviceType::PrivateUse1, index};
}

inline void check(ow_status status) { TORCH_CHECK(status == OW_OK, ow_last_error()); }

}  // namespace detail

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == c10::DeviceType::PrivateUse1, stream, " is not of an npu");
  }

  // A drain waits until the task queue has passed all its entries on to their streams.
  aclrtStream stream(bool drains = true) const {
    if (drains) detail::check(ow_queue_drain());
    return id() == 0 ? OW_DEFAULT_STREAM : reinterpret_cast<aclrtStream>(id());
  }
  operator aclrtStream() const { return stream(); }

  c10::Stream unwrap() const { return stream_; }
  operator c10::Stream() const { return stream_; }
  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }

  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(detail::backend().getStream(detail::device_at(device)));
}

inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(detail::backend().getDefaultStream(detail::device_at(device)));
}

inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(detail::backend().getNewStream(detail::device_at(device)));
}

inline NPUStream getStreamFromPool(bool /*is_urgent*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}

inline void setCurrentNPUStream(NPUStream stream) { detail::backend().exchangeStream(stream); }

}  // namespace c10_npu
