#pragma once

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept { return detail::backend().deviceCount(); }
inline c10::DeviceIndex current_device() { return detail::backend().getDevice().index(); }
inline void set_device(c10::DeviceIndex index) {
  detail::backend().setDevice(detail::device_at(index));
}
inline void device_synchronize() { detail::backend().synchronizeDevice(current_device()); }

}  // namespace c10_npu
