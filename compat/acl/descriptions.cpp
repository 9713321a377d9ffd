// Numbers, buffers and descriptions of tensors. A query of a null description gives zero or
// "undefined".
#include <vector>

#include "errors.h"
#include "opwright/isa/float16.h"

using opwright::acl::Failure;
using opwright::acl::guarded;
using opwright::acl::required;

struct aclDataBuffer {
  void* data;
  size_t bytes;
};

struct aclTensorDesc {
  aclDataType type;
  aclFormat format;
  std::vector<int64_t> dims;
};

float aclFloat16ToFloat(aclFloat16 value) { return opwright::half::from_bits(value); }

aclFloat16 aclFloatToFloat16(float value) { return opwright::half(value).bits; }

size_t aclDataTypeSize(aclDataType type) {
  switch (type) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
      return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16:
      return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
      return 4;
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_DOUBLE:
    case ACL_COMPLEX64:
      return 8;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 0;
  }
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t bytes) {
  return new (std::nothrow) aclDataBuffer{data, bytes};
}

aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) {
  return guarded(__func__, [&] { delete &required(buffer, "the buffer"); });
}

void* aclGetDataBufferAddr(const aclDataBuffer* buffer) {
  return buffer != nullptr ? buffer->data : nullptr;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) {
  return buffer != nullptr ? buffer->bytes : 0;
}

aclTensorDesc* aclCreateTensorDesc(aclDataType type, int rank, const int64_t* dims,
                                   aclFormat format) {
  aclTensorDesc* tensor = nullptr;
  guarded(__func__, [&] {
    if (rank < 0) throw Failure{ACL_ERROR_INVALID_PARAM, "the rank is negative"};
    if (rank > 0) required(dims, "dims");
    tensor = new aclTensorDesc{type, format, {dims, dims + rank}};
  });
  return tensor;
}

void aclDestroyTensorDesc(const aclTensorDesc* tensor) { delete tensor; }

aclDataType aclGetTensorDescType(const aclTensorDesc* tensor) {
  return tensor != nullptr ? tensor->type : ACL_DT_UNDEFINED;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* tensor) {
  return tensor != nullptr ? tensor->format : ACL_FORMAT_UNDEFINED;
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* tensor) {
  return tensor != nullptr ? tensor->dims.size() : 0;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* tensor, size_t axis, int64_t* size) {
  return guarded(__func__, [&] {
    if (axis >= required(tensor, "the description").dims.size()) {
      throw Failure{ACL_ERROR_INVALID_PARAM, "the tensor has no axis " + std::to_string(axis)};
    }
    required(size, "the size") = tensor->dims[axis];
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* tensor) {
  if (tensor == nullptr) return 0;
  size_t count = 1;
  for (const int64_t size : tensor->dims) count *= size < 0 ? 0 : static_cast<size_t>(size);
  return count;
}

size_t aclGetTensorDescSize(const aclTensorDesc* tensor) {
  const size_t count = aclGetTensorDescElementCount(tensor);
  const aclDataType type = aclGetTensorDescType(tensor);
  return type == ACL_INT4 ? (count + 1) / 2 : count * aclDataTypeSize(type);
}
