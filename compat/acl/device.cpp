// Start-up, the device and its contexts. A context holds nothing here, so calls work without one.
#include <atomic>
#include <fstream>
#include <mutex>
#include <set>

#include "errors.h"

using opwright::acl::check;
using opwright::acl::Failure;
using opwright::acl::guarded;
using opwright::acl::required;

namespace {

std::atomic<bool> is_initialised = false;

class Contexts {
 public:
  static Contexts& instance() {
    static auto* const contexts = new Contexts;
    return *contexts;
  }

  // The one that aclrtSetDevice selects.
  aclrtContext implicit() { return this; }

  aclrtContext create() {
    const std::lock_guard lock(mutex_);
    return *live_.insert(new char).first;
  }

  void destroy(aclrtContext context) {
    const std::lock_guard lock(mutex_);
    if (live_.erase(context) == 0) refuse();
    delete static_cast<char*>(context);
  }

  void require(aclrtContext context) {
    const std::lock_guard lock(mutex_);
    if (context != implicit() && !live_.contains(context)) refuse();
  }

 private:
  [[noreturn]] static void refuse() {
    throw Failure{ACL_ERROR_RT_CONTEXT_NULL, "the context was never created, or is destroyed"};
  }

  std::mutex mutex_;
  std::set<void*> live_;
};

thread_local aclrtContext current_context = nullptr;

void require_device(int64_t device) {
  if (device == 0) return;
  throw Failure{ACL_ERROR_RT_INVALID_DEVICEID,
                "there is no device " + std::to_string(device) + "; the only one is 0"};
}

void require_current_context() {
  if (current_context != nullptr) return;
  throw Failure{ACL_ERROR_RT_CONTEXT_NULL, "this thread has no device; call aclrtSetDevice first"};
}

}  // namespace

aclError aclInit(const char* config_path) {
  return guarded(__func__, [&] {
    if (config_path != nullptr && *config_path != '\0' && !std::ifstream(config_path)) {
      throw Failure{ACL_ERROR_INVALID_FILE,
                    std::string("cannot read the configuration ") + config_path};
    }
    // Libraries call it again as a matter of course, so this is not worth a line in the log.
    if (is_initialised.exchange(true))
      throw Failure{ACL_ERROR_REPEAT_INITIALIZE, "it was called before", true};
  });
}

aclError aclFinalize() {
  return guarded(__func__, [] {
    is_initialised = false;
    check(ow_device_synchronize(-1));
  });
}

const char* aclrtGetSocName() { return ow_soc_name(); }

aclError aclrtGetDeviceCount(uint32_t* count) {
  return guarded(__func__, [&] { required(count, "count") = 1; });
}

aclError aclrtSetDevice(int32_t device) {
  return guarded(__func__, [&] {
    require_device(device);
    current_context = Contexts::instance().implicit();
  });
}

aclError aclrtGetDevice(int32_t* device) {
  return guarded(__func__, [&] {
    require_current_context();
    required(device, "the device") = 0;
  });
}

aclError aclrtResetDevice(int32_t device) {
  return guarded(__func__, [&] {
    require_device(device);
    current_context = nullptr;
    check(ow_device_synchronize(-1));
  });
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return guarded(__func__, [&] { required(mode, "the mode") = ACL_HOST; });
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  return guarded(__func__, [&] {
    require_device(device);
    const ow_soc soc = ow_soc_describe(ow_soc_name());
    const bool asks_for_cubes =
        attribute == ACL_DEV_ATTR_AICORE_CORE_NUM || attribute == ACL_DEV_ATTR_CUBE_CORE_NUM;
    if (!asks_for_cubes && attribute != ACL_DEV_ATTR_VECTOR_CORE_NUM) {
      throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                    "attribute " + std::to_string(attribute) + " is not supported"};
    }
    required(value, "the value") = asks_for_cubes ? soc.cube_cores : soc.vector_cores;
  });
}

aclError aclrtSynchronizeDevice() {
  return guarded(__func__, [] { check(ow_device_synchronize(-1)); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout_ms) {
  return guarded(__func__,
                 [&] { check(ow_device_synchronize(opwright::acl::on_cpu(timeout_ms))); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  return guarded(__func__, [&] {
    require_device(device);
    aclrtContext& result = required(context, "the context");
    result = current_context = Contexts::instance().create();
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return guarded(__func__, [&] {
    if (current_context == context) current_context = Contexts::instance().implicit();
    Contexts::instance().destroy(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return guarded(__func__, [&] {
    Contexts::instance().require(context);
    current_context = context;
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return guarded(__func__, [&] {
    require_current_context();
    required(context, "the context") = current_context;
  });
}
