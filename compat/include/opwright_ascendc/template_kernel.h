// Instantiates a kernel for each combination that ASCENDC_TPL_SEL names.
#pragma once

#include <array>
#include <utility>

#include "ascendc/host_api/tiling/template_argument.h"
#include "opwright/operator_library.h"

#define ASCENDC_TPL_SEL(...) \
  static constexpr ::opwright::templates::Selection opwright_selected[] = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) \
  {                               \
    { __VA_ARGS__ }               \
  }
#define ASCENDC_TPL_DTYPE_SEL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 0, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, form, ...) OPWRIGHT_CHOICES(#name, 0, true, form, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) \
  {}

namespace opwright::templates {

// Stands for every combination of its choices.
struct Selection {
  Choices choices[33];
};

// Counts the values, and finds the one at an index.
struct ValueFinder {
  int64_t index = 0;
  int64_t value = 0;
  int64_t count = 0;

  constexpr bool operator()(int64_t lowest, int64_t highest) {
    if (index >= count) value = lowest + index - count;
    count += highest - lowest + 1;
    return false;
  }
};

constexpr bool is_same_name(const char* a, const char* b) {
  return a != nullptr && *a == *b && (*a == '\0' || is_same_name(a + 1, b + 1));
}

// What a selection leaves out may take every declared value.
constexpr ValueFinder find_value(const Selection& selection, const Choices& declared,
                                 int64_t index) {
  const Choices* chosen = &declared;
  for (const Choices& choices : selection.choices) {
    if (is_same_name(choices.name, declared.name)) chosen = &choices;
  }
  ValueFinder finder{index};
  for_each_run(*chosen, finder);
  return finder;
}

// `Caller::call<values...>(request)` calls one instance.
template <const auto& kDeclared, const auto& kSelected, typename Caller>
class TemplateKernel {
  static constexpr size_t kParameters = std::size(kDeclared);
  using Values = std::array<int64_t, kParameters>;

  static constexpr size_t count_of(const Selection& selection) {
    size_t count = 1;
    for (const Choices& declared : kDeclared) count *= find_value(selection, declared, 0).count;
    return count;
  }

  static constexpr size_t kInstances = [] {
    size_t count = 0;
    for (const Selection& selection : kSelected) count += count_of(selection);
    return count;
  }();

  static constexpr Values values_of(size_t instance) {
    const Selection* selection = kSelected;
    for (; instance >= count_of(*selection); ++selection) instance -= count_of(*selection);
    Values values{};
    for (size_t i = 0; i < kParameters; ++i) {
      const int64_t count = find_value(*selection, kDeclared[i], 0).count;
      values[i] = find_value(*selection, kDeclared[i], instance % count).value;
      instance /= count;
    }
    return values;
  }

  template <size_t kInstance>
  struct Instance {
    static constexpr Values kValues = values_of(kInstance);
    static constexpr uint64_t kKey = encode(kDeclared, &kValues[0], kParameters);
    static_assert(
        kKey != kInvalidKey,
        "ASCENDC_TPL_SEL has a value that ASCENDC_TPL_ARGS_DECL lacks or has no bits for.");

    template <typename Request, size_t... kIndices>
    static void call_with(Request* request, std::index_sequence<kIndices...> /*all*/) {
      Caller::template call<kValues[kIndices]...>(request);
    }
    static void call(ow_kernel_request* request) {
      call_with(request, std::make_index_sequence<kParameters>());
    }
  };

  template <typename Sequence>
  struct Table;

  template <size_t... kAll>
  struct Table<std::index_sequence<kAll...>> {
    static constexpr uint64_t kKeys[] = {Instance<kAll>::kKey...};

    static void launch(ow_kernel_request* request) {
      constexpr void (*kCalls[])(ow_kernel_request*) = {&Instance<kAll>::call...};
      for (size_t i = 0; i < kInstances; ++i) {
        if (kKeys[i] == request->tiling_key) return kCalls[i](request);
      }
    }
  };

  using All = Table<std::make_index_sequence<kInstances>>;

  static constexpr size_t index_of(uint64_t key) {
    size_t index = 0;
    while (All::kKeys[index] != key) ++index;
    return index;
  }

 public:
  static constexpr ow_kernel kKernel = {&All::launch, All::kKeys, kInstances};

  // Instantiates no other kernel. `Caller` gets the request, whatever it is.
  template <uint64_t kKey, size_t kInstance = index_of(kKey), typename Request>
  static void call_only(Request* request) {
    Instance<kInstance>::call_with(request, std::make_index_sequence<kParameters>());
  }
};

}  // namespace opwright::templates
