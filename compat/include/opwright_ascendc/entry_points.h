// Supports the entry points that the rewriter adds to the kernels of an ascendc_library.
#pragma once

#include <type_traits>
#include <utility>

#include "opwright_ascendc/launch_abi.h"

namespace opwright {

template <typename Parameter, typename Given>
Parameter from_host(Given given) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return static_cast<Parameter>(given);
  } else if constexpr (std::is_pointer_v<Given>) {
    // A structure travels by address.
    Parameter value;
    __builtin_memcpy(static_cast<void*>(&value), given, sizeof value);
    return value;
  } else {
    static_assert(std::is_same_v<Parameter, Given> || std::is_enum_v<Parameter>,
                  "opwright misread the type of a kernel's parameter. Write it without an alias.");
    return static_cast<Parameter>(given);
  }
}

template <typename... Parameters, typename... Given>
uint32_t launch_from_host(void (*kernel)(uint32_t, void*, void*, Parameters...), uint32_t blocks,
                          void* stream, Given... given) {
  kernel(blocks, nullptr, stream, from_host<std::decay_t<Parameters>>(given)...);
  return opwright_acl_launch_result();
}

template <typename Parameter>
Parameter from_bytes(const void* bytes) {
  if constexpr (std::is_pointer_v<Parameter>) {
    void* pointer = nullptr;
    __builtin_memcpy(&pointer, bytes, sizeof pointer);
    return from_host<Parameter>(pointer);
  } else {
    return from_host<Parameter>(bytes);
  }
}

template <auto kKernel>
struct KernelEntry;

template <typename... Parameters, void (*kKernel)(uint32_t, void*, void*, Parameters...)>
struct KernelEntry<kKernel> {
  template <size_t... kIndices>
  static void unpack(uint32_t blocks, void* stream, [[maybe_unused]] const void* const* arguments,
                     std::index_sequence<kIndices...> /*indices*/) {
    kKernel(blocks, nullptr, stream, from_bytes<std::decay_t<Parameters>>(arguments[kIndices])...);
  }

  static void launch(uint32_t blocks, void* stream, const void* const* arguments) {
    unpack(blocks, stream, arguments, std::index_sequence_for<Parameters...>());
  }

  static constexpr size_t kSizes[] = {sizeof(Parameters)..., 0};
  static constexpr opwright_kernel_entry kValue = {&launch, sizeof...(Parameters), kSizes};
};

}  // namespace opwright
