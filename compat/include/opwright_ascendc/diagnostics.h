// printf and assert, which behave as C's do outside a kernel.
#pragma once

#include "opwright_ascendc/types.h"

namespace opwright::ascendc {

template <typename T>
ow_print_argument printable(const T& value) {
  using Decayed = std::decay_t<const T>;
  if constexpr (std::is_pointer_v<Decayed>) {
    const Decayed pointer = value;
    using Pointee = std::remove_cv_t<std::remove_pointer_t<Decayed>>;
    const bool is_text = AscendC::SupportType<Pointee, char, signed char, unsigned char>();
    return {is_text ? OW_PRINT_TEXT : OW_PRINT_POINTER, sizeof pointer, bits_of(pointer)};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {OW_PRINT_POINTER, sizeof value, 0};
  } else if constexpr (std::is_enum_v<T>) {
    return printable(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_floating_point_v<decltype(+value)>) {
    return {OW_PRINT_REAL, sizeof(double), bits_of(static_cast<double>(value))};
  } else {
    const auto promoted = +value;
    return {std::is_signed_v<decltype(promoted)> ? OW_PRINT_SIGNED : OW_PRINT_UNSIGNED,
            sizeof promoted, static_cast<uint64_t>(promoted)};
  }
}

template <typename... Args>
[[noreturn, gnu::cold]] void stop(ow_status status, ow_hazard hazard, const char* format,
                                  Args... args) {
  const ow_print_argument arguments[] = {printable(args)..., {}};
  const ow_text text = {format, arguments, sizeof...(Args)};
  ow_fail(status, hazard, &text);
}

template <typename... Args>
[[noreturn, gnu::cold]] void fail(ow_hazard hazard, const char* format, Args... args) {
  stop(OW_KERNEL_FAULT, hazard, format, args...);
}

template <typename... Args>
[[noreturn, gnu::cold]] void fail(const char* format, Args... args) {
  fail(OW_HAZARD_INVALID_ARGUMENT, format, args...);
}

// For what is valid on the chip.
template <typename... Args>
[[noreturn, gnu::cold]] void refuse(const char* format, Args... args) {
  stop(OW_UNSUPPORTED, OW_NO_HAZARD, format, args...);
}

template <typename... Args>
[[noreturn, gnu::cold]] void fail_assertion(const char* file, int line, const char* condition,
                                            const char* format = "", const Args&... args) {
  const ow_print_argument arguments[] = {printable(args)..., {}};
  const ow_text text = {format, arguments, sizeof...(Args)};
  ow_fail_assertion(file, line, condition, &text);
}

}  // namespace opwright::ascendc

namespace AscendC {

template <typename... Args>
int printf(const char* format, const Args&... args) {
  const ow_print_argument arguments[] = {lowering::printable(args)..., {}};
  const ow_text text = {format, arguments, sizeof...(Args)};
  return ow_print(&text);
}

template <typename... Args>
int PRINTF(const char* format, const Args&... args) {
  return AscendC::printf(format, args...);
}

// The assert macro calls this by its bare name, so that `AscendC::assert(...)` works too.
template <typename... Message>
constexpr void OpwrightAssert(const char* file, int line, const char* condition, bool holds,
                              const Message&... message) {
  if (!holds) lowering::fail_assertion(file, line, condition, message...);
}

constexpr void OpwrightAssert() {}

[[noreturn]] inline void Trap() { lowering::fail(OW_NO_HAZARD, "the kernel called Trap"); }

}  // namespace AscendC

using AscendC::OpwrightAssert;
using AscendC::PRINTF;

#define OW_CHECK(condition, ...) \
  OpwrightAssert(__FILE__, __LINE__, #condition, static_cast<bool>(condition), ##__VA_ARGS__)

#define ascendc_assert(...) OW_CHECK(__VA_ARGS__)

// These exist only in the run mode cpu. Elsewhere kernels that work on the chip have arguments in
// them that would not even compile.
#if defined(ASCENDC_CPU_DEBUG) || defined(__CCE_KT_TEST__)
#define OW_DEBUG_ONLY(...) __VA_ARGS__
#else
#define OW_DEBUG_ONLY(...)
#endif
#ifndef ASSERT
#define ASSERT(...) OW_DEBUG_ONLY(OW_CHECK(__VA_ARGS__))
#endif
#define ASCENDC_ASSERT(condition, ...) \
  OW_DEBUG_ONLY(if (!(condition)) {    \
    __VA_ARGS__;                       \
    OW_CHECK(condition);               \
  })
#define KERNEL_LOG(level, ...) OW_DEBUG_ONLY(AscendC::printf(__VA_ARGS__), AscendC::printf("\n"))

#define OPWRIGHT_HAS_KERNEL_ASSERT 1
#include "opwright_ascendc/assert_macro.h"
