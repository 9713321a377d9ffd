// ACL's error codes, data types and descriptions of tensors.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "opwright/export.h"

#define ACL_API OW_API

typedef int aclError;
typedef void* aclrtStream;
typedef void* aclrtEvent;
typedef void* aclrtContext;
typedef uint16_t aclFloat16;
typedef struct aclDataBuffer aclDataBuffer;
typedef struct aclTensorDesc aclTensorDesc;

#define ACL_CONSTANT __attribute__((unused)) static const int
ACL_CONSTANT ACL_SUCCESS = 0;
ACL_CONSTANT ACL_ERROR_NONE = 0;
ACL_CONSTANT ACL_RT_SUCCESS = 0;
ACL_CONSTANT ACL_ERROR_INVALID_PARAM = 100000;
ACL_CONSTANT ACL_ERROR_UNINITIALIZE = 100001;
ACL_CONSTANT ACL_ERROR_REPEAT_INITIALIZE = 100002;
ACL_CONSTANT ACL_ERROR_INVALID_FILE = 100003;
ACL_CONSTANT ACL_ERROR_REPEAT_FINALIZE = 100037;
ACL_CONSTANT ACL_ERROR_RT_PARAM_INVALID = 107000;
ACL_CONSTANT ACL_ERROR_RT_INVALID_DEVICEID = 107001;
ACL_CONSTANT ACL_ERROR_RT_CONTEXT_NULL = 107002;
ACL_CONSTANT ACL_ERROR_RT_WAIT_TIMEOUT = 107019;
ACL_CONSTANT ACL_ERROR_RT_STREAM_CAPTURED = 107027;
ACL_CONSTANT ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT = 107030;
ACL_CONSTANT ACL_ERROR_BAD_ALLOC = 200000;
ACL_CONSTANT ACL_ERROR_API_NOT_SUPPORT = 200001;
ACL_CONSTANT ACL_ERROR_INVALID_DEVICE = 200002;
ACL_CONSTANT ACL_ERROR_FEATURE_UNSUPPORTED = 200006;
ACL_CONSTANT ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
ACL_CONSTANT ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
ACL_CONSTANT ACL_ERROR_INTERNAL_ERROR = 500000;
ACL_CONSTANT ACL_ERROR_FAILURE = 500001;
ACL_CONSTANT ACL_ERROR_RT_FAILURE = 500003;
ACL_CONSTANT ACL_ERROR_RT_INTERNAL_ERROR = 507000;
ACL_CONSTANT ACL_ERROR_RT_AICORE_TIMEOUT = 507014;
ACL_CONSTANT ACL_ERROR_RT_AICORE_EXCEPTION = 507015;
ACL_CONSTANT ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;
ACL_CONSTANT ACL_ERROR_RT_STREAM_SYNC_TIMEOUT = 507046;
ACL_CONSTANT ACL_ERROR_RT_EVENT_SYNC_TIMEOUT = 507047;
#undef ACL_CONSTANT

typedef enum aclDataType {
  ACL_DT_UNDEFINED = -1,
  ACL_FLOAT = 0,
  ACL_FLOAT16 = 1,
  ACL_INT8 = 2,
  ACL_INT32 = 3,
  ACL_UINT8 = 4,
  ACL_INT16 = 6,
  ACL_UINT16 = 7,
  ACL_UINT32 = 8,
  ACL_INT64 = 9,
  ACL_UINT64 = 10,
  ACL_DOUBLE = 11,
  ACL_BOOL = 12,
  ACL_STRING = 13,
  ACL_COMPLEX64 = 16,
  ACL_COMPLEX128 = 17,
  ACL_BF16 = 27,
  ACL_INT4 = 29
} aclDataType;

typedef enum aclFormat {
  ACL_FORMAT_UNDEFINED = -1,
  ACL_FORMAT_NCHW = 0,
  ACL_FORMAT_NHWC = 1,
  ACL_FORMAT_ND = 2,
  ACL_FORMAT_NC1HWC0 = 3,
  ACL_FORMAT_FRACTAL_Z = 4,
  ACL_FORMAT_HWCN = 16,
  ACL_FORMAT_NDHWC = 27,
  ACL_FORMAT_FRACTAL_NZ = 29,
  ACL_FORMAT_NCDHW = 30,
  ACL_FORMAT_NCL = 47
} aclFormat;

typedef enum aclLogLevel {
  ACL_DEBUG = 0,
  ACL_INFO = 1,
  ACL_WARNING = 2,
  ACL_ERROR = 3
} aclLogLevel;

ACL_API float aclFloat16ToFloat(aclFloat16 value);
ACL_API aclFloat16 aclFloatToFloat16(float value);
ACL_API size_t aclDataTypeSize(aclDataType type);

ACL_API aclDataBuffer* aclCreateDataBuffer(void* data, size_t bytes);
ACL_API aclError aclDestroyDataBuffer(const aclDataBuffer* buffer);
ACL_API void* aclGetDataBufferAddr(const aclDataBuffer* buffer);
ACL_API size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer);

ACL_API aclTensorDesc* aclCreateTensorDesc(aclDataType type, int rank, const int64_t* dims,
                                           aclFormat format);
ACL_API void aclDestroyTensorDesc(const aclTensorDesc* tensor);
ACL_API aclDataType aclGetTensorDescType(const aclTensorDesc* tensor);
ACL_API aclFormat aclGetTensorDescFormat(const aclTensorDesc* tensor);
ACL_API size_t aclGetTensorDescNumDims(const aclTensorDesc* tensor);
ACL_API aclError aclGetTensorDescDimV2(const aclTensorDesc* tensor, size_t axis, int64_t* size);
ACL_API size_t aclGetTensorDescElementCount(const aclTensorDesc* tensor);
ACL_API size_t aclGetTensorDescSize(const aclTensorDesc* tensor);

ACL_API const char* aclrtGetSocName(void);

ACL_API void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line,
                       const char* format, ...);
#define ACL_APP_LOG(level, ...) aclAppLog(level, __func__, __FILE__, __LINE__, __VA_ARGS__)

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif
