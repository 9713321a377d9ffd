#include "aicore/call_stack.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unwind.h>

#include <mutex>
#include <string_view>
#include <utility>

#ifdef OPWRIGHT_HAS_LIBBACKTRACE
#include <backtrace.h>
#include <gnu/libc-version.h>
#include <link.h>
#endif

namespace opwright::aicore {
namespace {

#ifdef OPWRIGHT_HAS_LIBBACKTRACE

const void* module_of(uintptr_t address) {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(address), &info);
  return info.dli_fbase;
}

bool is_library_header(std::string_view file) {
  for (const char* folder :
       {"/opwright_ascendc/", "/include/opwright/", "/include/c++/", "/usr/include/"}) {
    if (file.find(folder) != std::string_view::npos) return true;
  }
  return false;
}

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// A state knows only the libraries that were loaded before its first use. It cannot be freed.
backtrace_state* current_state() {
  static backtrace_state* state = nullptr;
  static uint64_t known_loads = 0;
  uint64_t loads = 0;
  const auto read_loads = [](dl_phdr_info* info, size_t, void* result) {
    *static_cast<uint64_t*>(result) = info->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read_loads, &loads);
  if (std::exchange(known_loads, loads) != loads)
    state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  return state;
}

std::string location_of(uintptr_t address) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  backtrace_state* const state = current_state();
  const void* module = module_of(address);
  if (state == nullptr || module == module_of(reinterpret_cast<uintptr_t>(&location_of)) ||
      module == module_of(reinterpret_cast<uintptr_t>(&gnu_get_libc_version))) {
    return {};
  }
  const auto on_frame = [](void* result, uintptr_t, const char* file, int line, const char*) {
    if (file == nullptr || line == 0 || is_library_header(file)) return 0;
    *static_cast<std::string*>(result) = fmt::format(" at {}:{}", file, line);
    return 1;
  };
  std::string location;
  backtrace_pcinfo(state, address, on_frame, ignore_error, &location);
  return location;
}

#else

std::string location_of(uintptr_t /*address*/) { return {}; }

#endif

}  // namespace

void CallStack::capture() {
  depth_ = 0;
  const auto on_frame = [](_Unwind_Context* frame, void* argument) {
    auto& stack = *static_cast<CallStack*>(argument);
    int is_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(frame, &is_interrupted);
    // A return address may already belong to the next line.
    stack.addresses_[stack.depth_++] = is_interrupted != 0 ? address : address - 1;
    return stack.depth_ < stack.addresses_.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(on_frame, this);
}

std::string CallStack::user_location() const {
  for (size_t i = 0; i < depth_; ++i) {
    if (std::string location = location_of(addresses_[i]); !location.empty()) return location;
  }
  return {};
}

}  // namespace opwright::aicore
