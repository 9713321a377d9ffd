// What comes before the kernel of an operator project: its macros, and the way into it. The builder
// reads the source once with OPWRIGHT_SURVEYS_KERNEL, to learn its tiling keys and tiling type.
#pragma once

#include <type_traits>
#include <utility>

#include "kernel_tiling/kernel_tiling.h"
#include "opwright/isa/instructions.h"
#include "opwright/launch.h"
#include "opwright/operator_library.h"
#include "opwright_ascendc/kernel_type_numbers.h"

#ifdef OPWRIGHT_SURVEYS_KERNEL
#define TILING_KEY_IS(key) __opwright_key(key)
#define KERNEL_TASK_TYPE(key, type) __opwright_task_type(key, type)
#define REGISTER_TILING_DEFAULT(...) __opwright_tiling_type(__VA_ARGS__)
#define GET_TILING_DATA(name, tiling) __opwright_reads_tiling()
#else
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR (ow_core()->tiling_key)
#endif
#ifdef OPWRIGHT_KEYS_ARE_COMPUTED
#define TILING_KEY_IS(key) ::opwright::ascendc::try_tiling_key(key)
#else
#define TILING_KEY_IS(key) (TILING_KEY_VAR == static_cast<uint64_t>(key))
#endif
#define KERNEL_TASK_TYPE(key, type) static_assert(true)
#define REGISTER_TILING_DEFAULT(...) static_assert(true)
#define GET_TILING_DATA(name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(OPWRIGHT_TILING_TYPE, name, tiling)
#endif

// The chip's compiler sizes its buffer by these. Here the tiling function's size counts.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

// Firmware defines it, since its compiler may lay the type out in another way than the host's.
#ifndef OPWRIGHT_CHECK_TILING
#define OPWRIGHT_CHECK_TILING(Type)
#endif

#define GET_TILING_DATA_WITH_STRUCT(Type, name, tiling) \
  [[maybe_unused]] Type name = ::opwright::ascendc::read_tiling<Type>(tiling);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, tiling) \
  OPWRIGHT_CHECK_TILING(Type);                              \
  [[maybe_unused]] const Type* name = reinterpret_cast<const Type*>(tiling);
#define GET_TILING_DATA_MEMBER(Type, member, name, tiling)                                      \
  [[maybe_unused]] auto opwright_whole_##name = ::opwright::ascendc::read_tiling<Type>(tiling); \
  [[maybe_unused]] auto& name = opwright_whole_##name.member;

namespace opwright::ascendc {

template <typename Data>
Data read_tiling(const void* tiling) {
  OPWRIGHT_CHECK_TILING(Data);
  Data data;
  __builtin_memcpy(static_cast<void*>(&data), tiling, sizeof data);
  return data;
}

// Where the builder cannot read the keys, a core notes whether any that it tried was the chosen
// one.
enum : uint32_t { kKeyWasTried = 1, kKeyWasFound = 2 };

inline bool try_tiling_key(uint64_t key) {
  ow_core_info* core = ow_core();
  core->key_search |= kKeyWasTried | (key == core->tiling_key ? kKeyWasFound : 0U);
  return key == core->tiling_key;
}

inline void require_found_key(const ow_core_info& core) {
  if (core.key_search != kKeyWasTried) return;
  const ow_print_argument key = {OW_PRINT_UNSIGNED, sizeof core.tiling_key, core.tiling_key};
  const ow_text text = {
      "the tiling function chose the tiling key %lu, which has no kernel: no TILING_KEY_IS names "
      "it",
      &key, 1};
  ow_fail(OW_INVALID_ARGUMENT, OW_NO_HAZARD, &text);
}

// Travels through the kernel's host function in place of a stream.
struct OperatorLaunch {
  ow_kernel_request* request;
  int block_shape;  // negative for the kernel's own
};

template <typename Body>
void launch_operator(const char* name, uint32_t blocks, ow_block_shape shape, void* stream,
                     const Body& body) {
  const auto& [request, chosen_shape] = *static_cast<OperatorLaunch*>(stream);
  auto start = [body = body, workspace = request->system_workspace,
                key = request->tiling_key]() mutable {
    ow_core_info* core = ow_core();
    core->workspace = workspace;
    core->tiling_key = key;
    body();
    require_found_key(*core);
  };
  const ow_kernel_call call = {name,   &run_kernel_body<decltype(start)>,
                               &start, sizeof start,
                               blocks, chosen_shape < 0 ? shape : ow_block_shape(chosen_shape)};
  request->run(request, &call);
}

template <typename... Parameters, size_t... kIndices>
void call_with(void (*kernel)(uint32_t, void*, void*, Parameters...), OperatorLaunch& launch,
               std::index_sequence<kIndices...> /*indices*/) {
  kernel(launch.request->blocks, nullptr, &launch,
         static_cast<Parameters>(launch.request->arguments[kIndices])...);
}

template <typename... Parameters>
void call_kernel(void (*kernel)(uint32_t, void*, void*, Parameters...), OperatorLaunch launch) {
  static_assert((std::is_pointer_v<Parameters> && ...),
                "An operator's kernel takes only addresses. Pass numbers in its tiling data.");
  call_with(kernel, launch, std::index_sequence_for<Parameters...>());
}

}  // namespace opwright::ascendc
