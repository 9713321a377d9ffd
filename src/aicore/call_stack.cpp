#include "aicore/call_stack.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unwind.h>

#include <map>
#include <mutex>
#include <set>

#include "base/modules.h"

#ifdef OPWRIGHT_HAS_LIBBACKTRACE
#include <backtrace.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <unistd.h>
#endif

namespace opwright::aicore {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const SourceLine* script_line = nullptr;

#ifdef OPWRIGHT_HAS_LIBBACKTRACE

const void* module_of(uintptr_t address) {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(address), &info);
  return info.dli_fbase;
}

bool launches(const char* function, std::string_view kernel) {
  if (function == nullptr || kernel.empty()) return false;
  const std::string_view name = function;
  return name == kernel || name.starts_with("aclrtlaunch_") ||
         (name.starts_with("_Z") &&
          name.find(fmt::format("{}{}", kernel.size(), kernel)) != std::string_view::npos);
}

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// Ours, the C library's, Python's or PyTorch's. It is not worth reading, and may be huge.
bool is_system_code(uintptr_t address) {
  static const auto python = reinterpret_cast<uintptr_t>(dlsym(RTLD_DEFAULT, "Py_Initialize"));
  const Module module = find_module(address);
  const std::string_view name = module.path.substr(module.path.rfind('/') + 1);
  return module.holds(reinterpret_cast<uintptr_t>(&ignore_error)) ||
         module.holds(reinterpret_cast<uintptr_t>(&gnu_get_libc_version)) || module.holds(python) ||
         name.starts_with("libtorch") || name.starts_with("libc10") || name.starts_with("_ctypes.");
}

// libbacktrace reads the debugging data of all that is loaded, which takes 80 MB and more. So each
// module has a state of its own, and is shown to that as the whole program.
const void* shown_module = nullptr;

extern "C" int ow_iterate_shown_module(int (*visit)(dl_phdr_info*, size_t, void*), void* data) {
  dl_phdr_info shown{};
  const auto find = [](dl_phdr_info* info, size_t, void* result) {
    if (module_of(reinterpret_cast<uintptr_t>(info->dlpi_phdr)) != shown_module) return 0;
    *static_cast<dl_phdr_info*>(result) = *info;
    return 1;
  };
  if (dl_iterate_phdr(find, &shown) == 0) return 0;
  shown.dlpi_name = "";
  return visit(&shown, sizeof shown, data);
}

// Null if the module's file is gone. A state cannot be freed.
backtrace_state* state_for(uintptr_t address) {
  static auto* const states = new std::map<std::pair<const void*, std::string>, backtrace_state*>;
  Dl_info info{};
  link_map* module = nullptr;
  if (dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&module),
              RTLD_DL_LINKMAP) == 0) {
    return nullptr;
  }
  shown_module = info.dli_fbase;
  const auto [entry, is_new] = states->try_emplace({info.dli_fbase, module->l_name});
  const char* path = entry->first.second.empty() ? "/proc/self/exe" : entry->first.second.c_str();
  if (is_new && access(path, R_OK) == 0)
    entry->second = backtrace_create_state(path, 0, ignore_error, nullptr);
  return entry->second;
}

#endif

}  // namespace

bool is_library_header(std::string_view file) {
  for (const char* folder : {"/opwright_ascendc/", "/include/opwright/", "/opwright_host/",
                             "/include/tikicpulib.h", "/include/c++/", "/usr/include/",
                             "/torch/include/", "/include/torch_npu/", "/include/pybind11/"}) {
    if (file.find(folder) != std::string_view::npos) return true;
  }
  return false;
}

CodePlace place_of([[maybe_unused]] uintptr_t address, [[maybe_unused]] std::string_view kernel) {
  struct Search : CodePlace {
    std::string_view kernel;
  } found{{}, kernel};
#ifdef OPWRIGHT_HAS_LIBBACKTRACE
  if (is_system_code(address)) return found;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto on_frame = [](void* result, uintptr_t, const char* file, int line,
                           const char* function) {
    auto& place = *static_cast<Search*>(result);
    place.is_described |= file != nullptr;
    if (file == nullptr || line == 0 || is_library_header(file) || launches(function, place.kernel))
      return 0;
    place.user_line = {file, static_cast<uint32_t>(line)};
    return 1;
  };
  if (backtrace_state* state = state_for(address))
    backtrace_pcinfo(state, address, on_frame, ignore_error, &found);
#endif
  return found;
}

void note_script_line(const char* file, uint32_t line) {
  static std::mutex mutex;
  static auto* const lines = new std::set<SourceLine>;
  const std::lock_guard lock(mutex);
  script_line = &*lines->insert({file, line}).first;
}

void CallStack::capture() {
  depth_ = 0;
  script_line_ = script_line;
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

std::optional<SourceLine> CallStack::user_line(std::string_view kernel) const {
  for (size_t i = 0; i < depth_; ++i) {
    if (auto line = place_of(addresses_[i], kernel).user_line) return line;
  }
  return script_line_ != nullptr ? std::optional(*script_line_) : std::nullopt;
}

std::string CallStack::user_location() const {
  const auto found = user_line();
  return found ? fmt::format(" at {}:{}", found->file, found->line) : "";
}

}  // namespace opwright::aicore
