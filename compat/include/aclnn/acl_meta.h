// The arguments of the generated aclnn functions.
#pragma once

#include "acl/acl_base.h"

typedef int32_t aclnnStatus;
typedef struct aclOpExecutor aclOpExecutor;
typedef struct aclTensor aclTensor;
typedef struct aclTensorList aclTensorList;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;

__attribute__((unused)) static const aclnnStatus OK = 0;
#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_RUNTIME_ERROR 361001
#define ACLNN_ERR_INNER 561000

// Strides and the offset count elements, and null strides mean a dense tensor. The storage shape
// matters only for a format such as FRACTAL_NZ.
ACL_API aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType type,
                                   const int64_t* strides, int64_t offset, aclFormat format,
                                   const int64_t* storage_dims, uint64_t storage_rank, void* data);
ACL_API aclnnStatus aclDestroyTensor(const aclTensor* tensor);
ACL_API aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* type);
ACL_API aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
// The caller frees `dims` with delete[].
ACL_API aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank);

// Destroying a list destroys its tensors.
ACL_API aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t count);
ACL_API aclnnStatus aclDestroyTensorList(const aclTensorList* list);
ACL_API aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* count);

ACL_API aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count);
ACL_API aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count);
ACL_API aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count);
ACL_API aclnnStatus aclDestroyIntArray(const aclIntArray* array);
ACL_API aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
ACL_API aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);

// An executor ends with its launch, unless it is made repeatable.
ACL_API aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
ACL_API aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);
