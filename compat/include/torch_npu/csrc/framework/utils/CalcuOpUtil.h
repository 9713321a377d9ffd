// What the helper header that projects copy for calling aclnn functions takes from torch_npu.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ScalarOps.h>
#include <unistd.h>

#include <climits>
#include <string>

#include "torch_npu/csrc/framework/OpCommand.h"

#define ASCEND_LOGD(...) aclAppLog(ACL_DEBUG, __func__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGI(...) aclAppLog(ACL_INFO, __func__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGW(...) aclAppLog(ACL_WARNING, __func__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGE(...) aclAppLog(ACL_ERROR, __func__, __FILE__, __LINE__, __VA_ARGS__)

using std::string;

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(const at::Tensor& tensor) { return tensor.is_privateuseone(); }

}  // namespace torch_npu::utils
