// Puts a function that launches kernels into the task queue.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <utility>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

// Hidden, so that a check can tell which extension an entry comes from.
struct __attribute__((visibility("hidden"))) QueueEntry {
  PROC_FUNC function;
  std::string cause;

  static const char* run(void* context) {
    auto& entry = *static_cast<QueueEntry*>(context);
    try {
      const int result = entry.function();
      if (result == 0) return nullptr;
      const char* recent = aclGetRecentErrMsg();
      entry.cause = "its function has returned " + std::to_string(result) +
                    (recent != nullptr ? std::string(", after ") + recent : "");
    } catch (const c10::Error& error) {
      entry.cause = error.what_without_backtrace();
    } catch (const std::exception& error) {
      entry.cause = error.what();
    } catch (...) {
      entry.cause = "its function has thrown an exception";
    }
    return entry.cause.c_str();
  }

  static void release(void* context) { delete static_cast<QueueEntry*>(context); }
};

class OpCommand {
 public:
  // The function runs later, on another thread, and gives zero for success. It must hold the
  // tensors that the operator has made.
  __attribute__((visibility("hidden"))) static void RunOpApiV2(const std::string& name,
                                                               const PROC_FUNC& function,
                                                               bool synchronizes = false) {
    const ow_task task = {name.c_str(), new QueueEntry{function, {}}, &QueueEntry::run,
                          &QueueEntry::release};
    c10_npu::detail::check(ow_queue_push(&task));
    if (synchronizes) c10_npu::getCurrentNPUStream().synchronize();
  }

  __attribute__((visibility("hidden"))) static void RunOpApi(const std::string& name,
                                                             const PROC_FUNC& function,
                                                             bool synchronizes = false) {
    RunOpApiV2(name, function, synchronizes);
  }

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(PROC_FUNC function) {
    function_ = std::move(function);
    return *this;
  }

  OpCommand& Sync() {
    synchronizes_ = true;
    return *this;
  }

  __attribute__((visibility("hidden"))) void Run() {
    TORCH_CHECK_NOT_IMPLEMENTED(function_, "opwright does not support the OpCommand ", name_,
                                " without SetCustomHandler");
    RunOpApiV2(name_, function_, synchronizes_);
  }

 private:
  std::string name_;
  PROC_FUNC function_;
  bool synchronizes_ = false;
};

}  // namespace at_npu::native
