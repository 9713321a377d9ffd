// A function of the kernel library, which runs here and is also written out as C.
//
// The library is kernels/*.h: C99 with function templates. So that it can become C,
//   - every name at file level starts with ow_, or OW_ for a macro;
//   - functions are `inline` or templates, tables `inline constexpr`, structs `struct ow_x {...};`;
//   - a template's arguments are always spelt out, and are types, numbers or functions;
//   - a kernel takes an optional `const ow_x*` of parameters, and then only pointers. It returns
//     nothing, or an int32_t that is zero on success;
//   - parameters hold numbers, structs, and arrays of a literal length;
//   - it calls only <math.h> and <string.h>, and its stack does not grow with the data.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace opwright::firmware {

struct Kernel {
  std::string name;                        // as "ow_add<int8_t>"
  int32_t (*run)(void* const*) = nullptr;  // null for one that only a target can run
};

template <typename T>
constexpr std::string_view c_name_of() {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>);
  constexpr std::string_view kNames[2][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                             {"int8_t", "int16_t", "int32_t", "int64_t"}};
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  return kNames[std::is_signed_v<T>][__builtin_ctz(sizeof(T))];
}

// Puts the types in the place of the comma-separated `placeholders`.
std::string spell_kernel(std::string_view expression, std::string_view placeholders,
                         std::initializer_list<std::string_view> types);

template <typename Result, typename... Pointers>
int32_t run_kernel(Result (*function)(Pointers...), void* const* arguments) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_void_v<Result>) {
      function(static_cast<Pointers>(arguments[I])...);
      return 0;
    } else {
      return function(static_cast<Pointers>(arguments[I])...);
    }
  }
  (std::index_sequence_for<Pointers...>());
}

template <auto Function, typename... Types>
Kernel make_kernel(std::string_view expression, std::string_view placeholders) {
  return {spell_kernel(expression, placeholders, {c_name_of<Types>()...}),
          [](void* const* arguments) { return run_kernel(Function, arguments); }};
}

}  // namespace opwright::firmware

// OW_KERNEL((ow_copy)), or OW_KERNEL((ow_conv<T, Sum, 1>), T, Sum) with the caller's own aliases.
#define OW_KERNEL(function, ...) \
  ::opwright::firmware::make_kernel<&function __VA_OPT__(, ) __VA_ARGS__>(#function, #__VA_ARGS__)
