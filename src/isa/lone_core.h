// The one core that runs a kernel in firmware: its registers, its buffer, and the memory that it
// may touch. It needs no heap, threads or exceptions, and lives on the stack.
#pragma once

#include <setjmp.h>

#include "isa/launch.h"
#include "isa/transfer.h"
#include "opwright/isa/instructions.h"

namespace opwright::isa {

class LoneCore {
 public:
  LoneCore(ow_job& job, uint32_t index, jmp_buf& exit)
      : info{index, job.blocks, 0, 1, 0, nullptr, nullptr, 0, 0}, job_(job), exit_(exit) {}

  // Frames of a kernel own nothing, so they can be dropped.
  [[noreturn]] void stop(const char* reason) const {
    job_.reason = reason;
    longjmp(exit_, 1);
  }

  ow_span span_at(ow_memory memory, uint64_t offset, uint64_t bytes) const {
    if (memory != OW_UB) stop("it uses on-chip memory other than UB");
    if (offset + bytes > job_.buffer_bytes) stop("its buffers do not fit");
    if (offset + bytes > job_.used_bytes) job_.used_bytes = offset + bytes;
    Byte* begin = job_.buffer + offset;
    return {begin, begin, begin + bytes, OW_UB};
  }

  ow_span reserve(ow_memory memory, uint64_t bytes) {
    const ow_span span = span_at(memory, reserved, bytes);
    reserved += (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    return span;
  }

  ow_span locate(const void* address) const {
    auto* data = static_cast<Byte*>(const_cast<void*>(address));
    if (distance(job_.buffer, data) >= job_.buffer_bytes) return {data, data, nullptr, OW_GLOBAL};
    return {data, job_.buffer, job_.buffer + job_.buffer_bytes, OW_UB};
  }

  // How many of the bytes at `address`, which is within the span's operand, exist. Kernels run a
  // tile past the end of a tensor, which on the chip does no harm, but here would reach the next.
  uint64_t room(const ow_span& span, const Byte* address, uint64_t bytes, bool writes) const {
    const ow_job_region region = region_of(span);
    if (writes && region.is_writable == 0) stop("it writes to an input");
    const uint64_t offset = distance(region.data, address);
    const uint64_t left = offset < region.bytes ? region.bytes - offset : 0;
    if (left < bytes && span.memory != OW_GLOBAL) stop("it runs past the end of its buffers");
    return left < bytes ? left : bytes;
  }

  void copy(const ow_transfer& whole) const {
    for (uint64_t burst = 0; burst < whole.bursts; ++burst) {
      ow_span dst = *whole.dst;
      ow_span src = *whole.src;
      dst.data += burst * whole.dst_pitch;
      src.data += burst * whole.src_pitch;
      const uint64_t padding = uint64_t{whole.left_pad} + whole.right_pad;
      const uint64_t written = room(dst, dst.data, whole.burst_bytes + padding, true);
      if (written <= padding) continue;
      ow_transfer part = whole;
      part.dst = &dst;
      part.src = &src;
      part.bursts = 1;
      part.burst_bytes = room(src, src.data, written - padding, false);
      const bool is_short = part.burst_bytes < written - padding;
      if (is_short && dst.memory != OW_GLOBAL) __builtin_memset(dst.data, 0, written);
      if (atomic.is_on && dst.memory == OW_GLOBAL) {
        combiner(atomic, dst.data, src.data, part.burst_bytes);
      } else {
        transfer(part, {});
      }
    }
  }

  // An element outside its tensor reads as zero, and is not written.
  Byte* element(const ow_span& span, int64_t offset, uint32_t bytes, bool writes) {
    Byte* address = span.data + offset;
    if (room(span, address, bytes, writes) == bytes) return address;
    if (bytes > sizeof nowhere_) stop("it reads past the end of a tensor");
    nowhere_ = 0;
    return reinterpret_cast<Byte*>(&nowhere_);
  }

  const void* intern(const void* data, size_t bytes) {
    const size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    for (size_t at = 0; at + words <= interned_words_; at += words) {
      if (__builtin_memcmp(&interned_[at], data, bytes) == 0) return &interned_[at];
    }
    if (interned_words_ + words > sizeof interned_ / sizeof(uint64_t))
      stop("it gives its tensors too many different shapes");
    interned_words_ += words;
    return __builtin_memcpy(&interned_[interned_words_ - words], data, bytes);
  }

  Lanes lanes(const ow_vector& instruction) {
    return resolve_lanes(instruction.lanes, lanes_per_repeat(instruction), mask);
  }

  ow_core_info info;
  MaskRegister mask;
  AtomicMode atomic;
  // Set with the mode, so that a kernel that has none links no arithmetic for it.
  decltype(&combine) combiner = nullptr;
  uint64_t reserved = 0;
  uint64_t pad_value = 0;
  float dequant_scale = 1;
  float last_sum = 0;
  float last_extreme = 0;
  uint32_t last_extreme_index = 0;
  uint32_t merge_counts[4] = {};
  Byte compare[kMaxLanes / 8] = {};

 private:
  static uintptr_t distance(const void* from, const void* to) {
    return reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  }

  ow_job_region region_of(const ow_span& span) const {
    if (span.memory != OW_GLOBAL) return {job_.buffer, job_.buffer_bytes, 1};
    // Outputs first, since an operator that updates an input has it twice.
    for (size_t i = job_.region_count; i-- > 0;) {
      if (distance(job_.regions[i].data, span.begin) < job_.regions[i].bytes)
        return job_.regions[i];
    }
    return {span.begin, 0, 1};
  }

  ow_job& job_;
  jmp_buf& exit_;
  uint64_t nowhere_ = 0;
  uint64_t interned_[64] = {};
  size_t interned_words_ = 0;
};

}  // namespace opwright::isa
