// How ACL calls fail: a code, a message for aclGetRecentErrMsg, and a line in the log.
#pragma once

#include <new>
#include <string>

#include "acl/acl.h"
#include "opwright/runtime.h"

namespace opwright::acl {

struct Failure {
  aclError code;
  std::string message;
  bool is_logged = false;
};

void check(ow_status status, aclError timeout_code = ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);

template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Failure{ACL_ERROR_INVALID_PARAM, std::string(name) + " is null"};
  return *pointer;
}

aclError report(const char* call, const Failure& failure);

// Runs the body of an ACL function.
template <typename Body>
aclError guarded(const char* call, Body body) {
  try {
    body();
    return ACL_SUCCESS;
  } catch (const Failure& failure) {
    return report(call, failure);
  } catch (const std::bad_alloc&) {
    return report(call, {ACL_ERROR_BAD_ALLOC, "out of memory"});
  }
}

// A second or more is no wait that a program expects to run out. It guards against a hang, at the
// chip's speed.
inline int32_t on_cpu(int32_t timeout_ms) {
  constexpr int32_t kSlowdown = 1000;
  if (timeout_ms < 1000) return timeout_ms;
  return timeout_ms < INT32_MAX / kSlowdown ? timeout_ms * kSlowdown : INT32_MAX;
}

inline ow_stream* as_stream(aclrtStream stream) { return static_cast<ow_stream*>(stream); }

}  // namespace opwright::acl
