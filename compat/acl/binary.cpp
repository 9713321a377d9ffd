// Kernel binaries, which here are shared libraries.
#include <dlfcn.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <vector>

#include "errors.h"
#include "opwright_ascendc/launch_abi.h"

using opwright::acl::check;
using opwright::acl::Failure;
using opwright::acl::guarded;
using opwright::acl::required;

namespace {

struct Function {
  std::string name;
  const opwright_kernel_entry* entry;
};

struct Arguments {
  std::list<std::string> values;
};

// Owns what was made from it, since ACL has no call that frees functions or arguments.
struct Binary {
  void* handle;  // from dlopen
  std::list<Function> functions;
  std::list<Arguments> arguments;
};

std::mutex mutex;

std::list<Binary>& binaries() {
  static auto* const all = new std::list<Binary>;
  return *all;
}

template <typename T>
T* find_in(std::list<T>& items, const void* handle) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const T& item) { return &item == handle; });
  return found != items.end() ? &*found : nullptr;
}

template <typename T>
T& valid(T* item, const char* kind) {
  if (item == nullptr)
    throw Failure{ACL_ERROR_INVALID_PARAM, std::string("the handle is of no loaded ") + kind};
  return *item;
}

template <typename T>
Binary& owner_of(std::list<T> Binary::*items, const void* handle, const char* kind) {
  const auto found = std::find_if(binaries().begin(), binaries().end(), [&](Binary& binary) {
    return find_in(binary.*items, handle) != nullptr;
  });
  return valid(found != binaries().end() ? &*found : nullptr, kind);
}

Arguments& arguments_of(aclrtArgsHandle handle) {
  owner_of(&Binary::arguments, handle, "argument list");
  return *static_cast<Arguments*>(handle);
}

template <typename Body>
aclError locked(const char* call, Body body) {
  const std::lock_guard lock(mutex);
  return guarded(call, body);
}

void refuse_unless_null(const void* options) {
  if (options != nullptr)
    throw Failure{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "options are not supported; pass null"};
}

std::vector<const void*> checked_addresses(const Function& function, const Arguments& arguments) {
  const auto refuse = [&](const std::string& what, size_t wanted, size_t given) {
    if (wanted == given) return;
    throw Failure{ACL_ERROR_INVALID_PARAM, "kernel " + function.name + " takes " +
                                               std::to_string(wanted) + what + ", but was given " +
                                               std::to_string(given)};
  };
  refuse(" arguments", function.entry->parameter_count, arguments.values.size());
  std::vector<const void*> addresses;
  for (const std::string& value : arguments.values) {
    const size_t index = addresses.size();
    refuse(" bytes as argument " + std::to_string(index), function.entry->parameter_bytes[index],
           value.size());
    addresses.push_back(value.data());
  }
  return addresses;
}

}  // namespace

aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binary) {
  return locked(__func__, [&] {
    refuse_unless_null(options);
    aclrtBinHandle& result = required(binary, "the handle");
    const std::string file = required(path, "the path") == '/' ? path : std::string("./") + path;
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      throw Failure{ACL_ERROR_INVALID_FILE,
                    std::string(dlerror()) + ". The binary must be one that opwright built."};
    }
    result = &binaries().emplace_back(Binary{library, {}, {}});
  });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binary) {
  return locked(__func__, [&] {
    void* library = valid(find_in(binaries(), binary), "binary").handle;
    binaries().remove_if([&](const Binary& loaded) { return &loaded == binary; });
    // Its kernels may still be queued.
    const ow_status status = ow_device_synchronize(-1);
    dlclose(library);
    check(status);
  });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name,
                                aclrtFuncHandle* function) {
  return locked(__func__, [&] {
    Binary& loaded = valid(find_in(binaries(), binary), "binary");
    const std::string kernel = &required(name, "the name");
    const void* entry = dlsym(loaded.handle, ("opwright_kernel_" + kernel).c_str());
    if (entry == nullptr)
      throw Failure{ACL_ERROR_INVALID_PARAM, "the binary has no kernel " + kernel};
    required(function, "the handle") = &loaded.functions.emplace_back(
        Function{kernel, static_cast<const opwright_kernel_entry*>(entry)});
  });
}

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments) {
  return locked(__func__, [&] {
    Binary& binary = owner_of(&Binary::functions, function, "function");
    required(arguments, "the handle") = &binary.arguments.emplace_front();
  });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes,
                               aclrtParamHandle* parameter) {
  return locked(__func__, [&] {
    const char* first = &required(static_cast<const char*>(value), "the value");
    std::string& added = arguments_of(arguments).values.emplace_back(first, bytes);
    if (parameter != nullptr) *parameter = &added;
  });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle arguments, aclrtParamHandle parameter,
                                   void* value, size_t bytes) {
  return locked(__func__, [&] {
    valid(find_in(arguments_of(arguments).values, parameter), "parameter")
        .assign(&required(static_cast<const char*>(value), "the value"), bytes);
  });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments) {
  return locked(__func__, [&] { arguments_of(arguments); });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* config, aclrtArgsHandle arguments,
                                     void* /*reserved*/) {
  return locked(__func__, [&] {
    refuse_unless_null(config);
    owner_of(&Binary::functions, function, "function");
    const Function& kernel = *static_cast<Function*>(function);
    kernel.entry->launch(blocks, stream, checked_addresses(kernel, arguments_of(arguments)).data());
    check(ow_last_launch_status());
  });
}
