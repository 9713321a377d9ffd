#include "aicore/fiber.h"

// The plain context switch, because boost::context::fiber insists on unwinding a dropped stack.
#include <boost/context/detail/fcontext.hpp>
#include <cstdint>

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define OW_IF_ASAN(statement) statement
#else
#define OW_IF_ASAN(statement)
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define OW_IF_TSAN(statement) statement
#else
#define OW_IF_TSAN(statement)
#endif

namespace opwright::aicore {
namespace {

namespace context = boost::context::detail;

// The chip gives 32 KiB. Unoptimised host code needs far more.
constexpr size_t kStackBytes = size_t{1} << 20;
// Wide, so that a frame with a large array does not step over it.
constexpr size_t kGuardBytes = size_t{16} << 20;

}  // namespace

struct Fiber::Switch {
  static void enter(context::transfer_t from) {
    auto& fiber = *static_cast<Fiber*>(from.data);
    fiber.outside_ = from.fctx;
    OW_IF_ASAN(__sanitizer_finish_switch_fiber(nullptr, &fiber.outside_stack_,
                                               &fiber.outside_stack_bytes_));
    fiber.entry_(fiber.argument_);
  }
};

Fiber::Fiber() : stack_(kGuardBytes + kStackBytes) {
  stack_.forbid(0, kGuardBytes);
  stack_.prefer_huge_pages(false);
}

void Fiber::start(Entry entry, void* argument) {
  entry_ = entry;
  argument_ = argument;
  OW_IF_ASAN(__asan_unpoison_memory_region(stack_.data() + kGuardBytes, kStackBytes));
  OW_IF_TSAN(if (inside_record_ != nullptr) __tsan_destroy_fiber(inside_record_));
  OW_IF_TSAN(inside_record_ = __tsan_create_fiber(0));
  inside_ = context::make_fcontext(stack_.data() + stack_.size(), kStackBytes, &Switch::enter);
}

void Fiber::resume() {
  OW_IF_ASAN(
      __sanitizer_start_switch_fiber(&outside_record_, stack_.data() + kGuardBytes, kStackBytes));
  OW_IF_TSAN(outside_record_ = __tsan_get_current_fiber());
  OW_IF_TSAN(__tsan_switch_to_fiber(inside_record_, 0));
  inside_ = context::jump_fcontext(inside_, this).fctx;
  OW_IF_ASAN(__sanitizer_finish_switch_fiber(outside_record_, nullptr, nullptr));
}

void Fiber::switch_out([[maybe_unused]] bool returns) {
  OW_IF_ASAN(__sanitizer_start_switch_fiber(returns ? &inside_record_ : nullptr, outside_stack_,
                                            outside_stack_bytes_));
  OW_IF_TSAN(__tsan_switch_to_fiber(outside_record_, 0));
  outside_ = context::jump_fcontext(outside_, nullptr).fctx;
  OW_IF_ASAN(
      __sanitizer_finish_switch_fiber(inside_record_, &outside_stack_, &outside_stack_bytes_));
}

void Fiber::suspend() { switch_out(true); }

void Fiber::leave() {
  switch_out(false);
  __builtin_trap();
}

bool Fiber::is_in_guard(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(stack_.data()) <
         kGuardBytes;
}

}  // namespace opwright::aicore
