// Devices, memory, streams, events and kernel binaries.
#pragma once

#include "acl/acl_base.h"

typedef enum aclrtRunMode { ACL_DEVICE, ACL_HOST } aclrtRunMode;

typedef enum aclrtDevAttr {
  ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
  ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
  ACL_DEV_ATTR_VECTOR_CORE_NUM = 201
} aclrtDevAttr;

// There is one device, number 0.
ACL_API aclError aclrtGetDeviceCount(uint32_t* count);
ACL_API aclError aclrtSetDevice(int32_t device);
ACL_API aclError aclrtGetDevice(int32_t* device);
ACL_API aclError aclrtResetDevice(int32_t device);
ACL_API aclError aclrtGetRunMode(aclrtRunMode* mode);
ACL_API aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value);
ACL_API aclError aclrtSynchronizeDevice(void);
ACL_API aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout_ms);

ACL_API aclError aclrtCreateContext(aclrtContext* context, int32_t device);
ACL_API aclError aclrtDestroyContext(aclrtContext context);
ACL_API aclError aclrtSetCurrentContext(aclrtContext context);
ACL_API aclError aclrtGetCurrentContext(aclrtContext* context);

typedef enum aclrtMemMallocPolicy {
  ACL_MEM_MALLOC_HUGE_FIRST,
  ACL_MEM_MALLOC_HUGE_ONLY,
  ACL_MEM_MALLOC_NORMAL_ONLY,
  ACL_MEM_MALLOC_HUGE_FIRST_P2P,
  ACL_MEM_MALLOC_HUGE_ONLY_P2P,
  ACL_MEM_MALLOC_NORMAL_ONLY_P2P
} aclrtMemMallocPolicy;

typedef enum aclrtMemcpyKind {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE,
  ACL_MEMCPY_DEFAULT
} aclrtMemcpyKind;

typedef enum aclrtMemAttr { ACL_DDR_MEM, ACL_HBM_MEM } aclrtMemAttr;

ACL_API aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy policy);
ACL_API aclError aclrtMallocAlign32(void** address, size_t bytes, aclrtMemMallocPolicy policy);
ACL_API aclError aclrtMallocCached(void** address, size_t bytes, aclrtMemMallocPolicy policy);
ACL_API aclError aclrtFree(void* address);
ACL_API aclError aclrtMallocHost(void** address, size_t bytes);
ACL_API aclError aclrtFreeHost(void* address);
ACL_API aclError aclrtGetMemInfo(aclrtMemAttr memory, size_t* free_bytes, size_t* total_bytes);

// The synchronous forms do not wait for any stream.
ACL_API aclError aclrtMemcpy(void* dst, size_t dst_bytes, const void* src, size_t bytes,
                             aclrtMemcpyKind kind);
ACL_API aclError aclrtMemcpyAsync(void* dst, size_t dst_bytes, const void* src, size_t bytes,
                                  aclrtMemcpyKind kind, aclrtStream stream);
ACL_API aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                               size_t width, size_t height, aclrtMemcpyKind kind);
ACL_API aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                    size_t width, size_t height, aclrtMemcpyKind kind,
                                    aclrtStream stream);
ACL_API aclError aclrtMemset(void* dst, size_t dst_bytes, int32_t value, size_t bytes);
ACL_API aclError aclrtMemsetAsync(void* dst, size_t dst_bytes, int32_t value, size_t bytes,
                                  aclrtStream stream);

#define ACL_STREAM_FAST_LAUNCH 0x1U
#define ACL_STREAM_FAST_SYNC 0x2U

typedef enum aclrtStreamStatus {
  ACL_STREAM_STATUS_COMPLETE,
  ACL_STREAM_STATUS_NOT_READY
} aclrtStreamStatus;

ACL_API aclError aclrtCreateStream(aclrtStream* stream);
ACL_API aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority,
                                             uint32_t flags);
ACL_API aclError aclrtDestroyStream(aclrtStream stream);
ACL_API aclError aclrtDestroyStreamForce(aclrtStream stream);
ACL_API aclError aclrtSynchronizeStream(aclrtStream stream);
ACL_API aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms);
ACL_API aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);
ACL_API aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);

#define ACL_EVENT_SYNC 0x1U
#define ACL_EVENT_CAPTURE_STREAM_PROGRESS 0x2U
#define ACL_EVENT_TIME_LINE 0x8U

typedef enum aclrtEventStatus {
  ACL_EVENT_STATUS_COMPLETE,
  ACL_EVENT_STATUS_NOT_READY
} aclrtEventStatus;
typedef enum aclrtEventRecordedStatus {
  ACL_EVENT_RECORDED_STATUS_NOT_READY,
  ACL_EVENT_RECORDED_STATUS_COMPLETE
} aclrtEventRecordedStatus;

ACL_API aclError aclrtCreateEvent(aclrtEvent* event);
ACL_API aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags);
ACL_API aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags);
ACL_API aclError aclrtDestroyEvent(aclrtEvent event);
ACL_API aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
ACL_API aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
ACL_API aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status);
ACL_API aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
ACL_API aclError aclrtSynchronizeEvent(aclrtEvent event);
ACL_API aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout_ms);
ACL_API aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);

typedef void* aclrtBinHandle;
typedef void* aclrtFuncHandle;
typedef void* aclrtArgsHandle;
typedef void* aclrtParamHandle;
typedef struct aclrtBinaryLoadOptions aclrtBinaryLoadOptions;
typedef struct aclrtLaunchKernelCfg aclrtLaunchKernelCfg;

// Loads what ascendc_fatbin_library built. Options and configurations must be null.
ACL_API aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options,
                                         aclrtBinHandle* binary);
ACL_API aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
ACL_API aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name,
                                        aclrtFuncHandle* function);
ACL_API aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments);
ACL_API aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes,
                                       aclrtParamHandle* parameter);
ACL_API aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle arguments, aclrtParamHandle parameter,
                                           void* value, size_t bytes);
ACL_API aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments);
ACL_API aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks,
                                             aclrtStream stream, aclrtLaunchKernelCfg* config,
                                             aclrtArgsHandle arguments, void* reserved);
