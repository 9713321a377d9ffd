// Copies that bypass the caches.
#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/stream.cpp"
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include "simd/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

constexpr size_t kLineBytes = 64;

void stream(void* dst, const void* src, size_t bytes, const Lookahead& lookahead) {
  auto* out = static_cast<unsigned char*>(dst);
  const auto* in = static_cast<const unsigned char*>(src);
  // Only whole lines are streamed: a part of one would be read from memory after all.
  const size_t head = HWY_MIN(bytes, (0 - reinterpret_cast<uintptr_t>(out)) % kLineBytes);
  if (head > 0) std::memcpy(out, in, head);
  size_t at = head;
  for (; at + kLineBytes <= bytes; at += kLineBytes) {
    for (size_t i = 0; i < lookahead.count; ++i) {
      if (at < lookahead.ranges[i].bytes) __builtin_prefetch(lookahead.ranges[i].start + at, 0, 2);
    }
    for (size_t i = at; i < at + kLineBytes; i += sizeof(Words)) {
      Words words;
      std::memcpy(&words, in + i, sizeof words);
      hn::Stream(words, WordTag(), reinterpret_cast<uint32_t*>(out + i));
    }
  }
  if (at < bytes) std::memcpy(out + at, in + at, bytes - at);
}

void fence() { hwy::FlushStream(); }

void fill_table(Routines& table) {
  table.stream = &stream;
  table.stream_fence = &fence;
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_streaming(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
