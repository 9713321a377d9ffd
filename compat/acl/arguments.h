// The objects behind the handles of aclnn/acl_meta.h.
#pragma once

#include <vector>

#include "aclnn/acl_meta.h"
#include "errors.h"
#include "opwright/operators.h"

struct aclTensor {
  std::vector<int64_t> dims;
  std::vector<int64_t> strides;  // empty for a dense tensor
  std::vector<int64_t> storage_dims;
  aclDataType type;
  aclFormat format;
  void* data;

  ow_tensor view() const;
};

struct aclTensorList {
  std::vector<const aclTensor*> tensors;
};

struct aclIntArray {
  std::vector<int64_t> values;
};

struct aclFloatArray {
  std::vector<double> values;
};

struct aclBoolArray {
  std::vector<uint8_t> values;
};

namespace opwright::acl {

// Runs the body of a function that returns an aclnnStatus.
template <typename Body>
aclnnStatus guarded_nn(const char* call, Body body) {
  const aclError code = guarded(call, body);
  if (code == ACL_ERROR_INVALID_PARAM) return ACLNN_ERR_PARAM_INVALID;
  return code == ACL_SUCCESS ? ACLNN_SUCCESS : ACLNN_ERR_RUNTIME_ERROR;
}

}  // namespace opwright::acl
