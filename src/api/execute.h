// How every entry of the instruction set runs. No exception crosses one: a fault ends the core's
// fiber.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "aicore/core.h"
#include "aicore/observer.h"

namespace opwright::api {

[[noreturn]] inline void abort_on_host(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
}

[[noreturn, gnu::cold]] inline void refuse_outside_kernel(const char* name) {
  abort_on_host(
      fmt::format("opwright: {} was called outside a kernel. Launch the kernel with <<<>>>, "
                  "ACLRT_LAUNCH_KERNEL or ICPU_RUN_KF.",
                  name != nullptr ? name : "a kernel function"));
}

// For what no observer needs to hear of.
template <typename Function>
[[gnu::always_inline]] inline auto execute(const char* name, Function function) {
  aicore::Core* core = aicore::Core::current();
  if (core == nullptr) refuse_outside_kernel(name);
  try {
    return function(*core);
  } catch (...) {
    core->record_fault(name);
  }
  core->stop();
}

// Out of line, so that an entry saves no registers for it.
template <typename Function, typename Announce>
[[gnu::noinline]] auto execute_observed(const char* name, aicore::Caller caller, Function function,
                                        Announce announce) {
  return execute(name, [&](aicore::Core& core) {
    aicore::LaunchObserver& observer = *core.observer();
    observer.on_call(core, name, caller);
    if constexpr (std::is_void_v<decltype(function(core))>) {
      function(core);
      announce(observer, core);
    } else {
      const auto result = function(core);
      announce(observer, core, result);
      return result;
    }
  });
}

// Calls announce(observer, core) after the function, with its result if it has one. It must be
// inlined into the entry, whose caller it names.
template <typename Function, typename Announce>
[[gnu::always_inline]] inline auto execute(const char* name, Function function, Announce announce) {
  const aicore::Core* current = aicore::Core::current();
  if (current == nullptr || current->observer() == nullptr) [[likely]]
    return execute(name, function);
  return execute_observed(name, {__builtin_return_address(0), __builtin_dwarf_cfa()}, function,
                          announce);
}

// `describe()` gives the instruction as observers hear of it.
template <typename Function, typename Describe>
[[gnu::always_inline]] inline auto issue(const char* name, Function function, Describe describe) {
  return execute(name, function,
                 [describe](aicore::LaunchObserver& observer, aicore::Core& core,
                            auto... /*result*/) { observer.on_instruction(core, describe()); });
}

// For a function that announces its own steps.
template <typename Function>
[[gnu::always_inline]] inline void synchronise(const char* name, Function function) {
  execute(name, function, [](aicore::LaunchObserver& /*observer*/, aicore::Core& /*core*/) {});
}

// For an entry that does nothing else.
template <typename Announce>
[[gnu::always_inline]] inline void announce(const char* name, Announce announce) {
  execute(
      name, [](aicore::Core& /*core*/) {}, announce);
}

}  // namespace opwright::api

// Defines the entry ow_`unit`. The rest gives its `instruction` as observers hear of it.
#define OW_DEFINE_ENTRY(unit, Shape, ...)                                                   \
  void ow_##unit(const Shape* instruction) {                                                \
    opwright::api::issue(                                                                   \
        instruction->name, [&](opwright::aicore::Core& core) { unit(core, *instruction); }, \
        [&] { return __VA_ARGS__; });                                                       \
  }
