#include "aicore/copy_unit.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "aicore/observer.h"

namespace opwright::aicore {
namespace {

constexpr uint32_t kMaxBursts = 4095;
// A copy this small is made at once. A write this small may be a flag.
constexpr uint64_t kSmallBytes = 512;
// An input this large is not in the nearer caches.
constexpr size_t kUncachedInputBytes = size_t{1} << 20;
// An output this large would only push the inputs out of the caches.
constexpr size_t kUncachedOutputBytes = size_t{8} << 20;

// Returns the size of a device allocation, or else zero.
size_t check(Core& core, const char* role, const ow_span& span, uint64_t bytes, bool writes,
             uint64_t alignment = isa::kBlockBytes) {
  if (span.memory == OW_GLOBAL) return core.global().check(role, span, bytes, writes);
  core.memory().check(role, span, bytes, alignment, home_of(span));
  return 0;
}

void let_others_go_first(Core& core) {
  if (core.observer() != nullptr && core.observer()->wants_others_first(core)) core.give_way();
}

// Any write may be another core's signal to go on.
void before_global_write(Core& core, const Byte* address, uint64_t reach) {
  if (reach <= kSmallBytes) let_others_go_first(core);
  core.deferred().settle_unretired();
  core.deferred().settle_global(address, reach);
}

void copy_out(Core& core, const ow_transfer& copy, uint64_t dst_reach, uint64_t src_reach,
              size_t allocation_bytes) {
  const bool is_atomic = core.registers().atomic.is_on;
  before_global_write(core, copy.dst->data, dst_reach);
  const Byte* source = core.deferred().source_of(copy.src->data, src_reach);
  // A loop that polls may post the same flag again and again.
  if (is_atomic || copy.bursts > 1 || copy.burst_bytes > kSmallBytes ||
      std::memcmp(copy.dst->data, source, copy.burst_bytes) != 0) {
    core.note_progress();
  }
  const bool streams =
      !is_atomic && allocation_bytes >= kUncachedOutputBytes && copy.burst_bytes > kSmallBytes;
  if (streams) {
    core.note_streaming();
  } else {
    core.fence_streams();
  }
  simd::Lookahead lookahead = streams ? core.read_ahead().take() : simd::Lookahead{};
  for (uint64_t burst = 0; burst < copy.bursts; ++burst) {
    Byte* dst = copy.dst->data + burst * copy.dst_pitch;
    const Byte* src = source + burst * copy.src_pitch;
    if (is_atomic) {
      combine(core, core.registers().atomic, dst, src, copy.burst_bytes);
    } else if (streams) {
      core.simd().stream(dst, src, copy.burst_bytes, lookahead);
      lookahead.count = 0;
    } else {
      std::memcpy(dst, src, copy.burst_bytes);
    }
  }
}

// Bursts that touch on both sides are one.
ow_transfer coalesced(ow_transfer copy) {
  const uint64_t bytes = uint64_t{copy.bursts} * copy.burst_bytes;
  if (copy.left_pad + copy.right_pad == 0 && copy.dst_pitch == copy.burst_bytes &&
      copy.src_pitch == copy.burst_bytes && bytes <= UINT32_MAX) {
    copy.burst_bytes = static_cast<uint32_t>(bytes);
    copy.bursts = 1;
  }
  return copy;
}

}  // namespace

// Each page has a lock, which is as atomic as the chip for aligned elements.
void combine(Core& core, const isa::AtomicMode& mode, Byte* dst, const Byte* src, uint64_t bytes) {
  constexpr uintptr_t kPage = 4096;
  static std::mutex locks[64];
  const uint32_t element_bytes = isa::bit_width(mode.type) / 8;
  const simd::Map map = core.simd().map[mode.op()][mode.type][simd::kArray];
  if (reinterpret_cast<uintptr_t>(dst) % element_bytes != 0) {
    fail(OW_HAZARD_MISALIGNED, "an atomic {} write is not aligned to its elements",
         isa::type_name(mode.type));
  }
  for (uint64_t at = 0; at < bytes;) {
    const auto address = reinterpret_cast<uintptr_t>(dst + at);
    const uint64_t part = std::min(bytes - at, kPage - address % kPage);
    // A bad address must trap before the lock is taken.
    __atomic_fetch_or(dst + at, 0, __ATOMIC_RELAXED);
    const std::lock_guard lock(locks[address / kPage % std::size(locks)]);
    if (map != nullptr) {
      map(dst + at, dst + at, src + at, part / element_bytes);
    } else {
      isa::combine(mode, dst + at, src + at, part);
    }
    at += part;
  }
}

void prepare_read(Core& core, const char* role, const ow_span& span, uint64_t bytes,
                  uint64_t alignment) {
  check(core, role, span, bytes, false, alignment);
  if (span.memory != OW_GLOBAL) core.deferred().settle_local(span.data, bytes);
}

void prepare_write(Core& core, const char* role, const ow_span& span, uint64_t bytes,
                   uint64_t alignment) {
  check(core, role, span, bytes, true, alignment);
  if (span.memory != OW_GLOBAL) return core.deferred().settle_local(span.data, bytes);
  core.note_progress();
  core.fence_streams();
  before_global_write(core, span.data, bytes);
}

void copy(Core& core, const ow_transfer& instruction) {
  if (!core.runs_move(instruction.dst->memory, instruction.src->memory)) return core.account(0);
  if (instruction.bursts > kMaxBursts) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "it has {} bursts, but the chip takes at most {}",
         instruction.bursts, kMaxBursts);
  }
  if (instruction.bursts == 0 || instruction.burst_bytes == 0) return core.account(0);
  const ow_transfer copy = coalesced(instruction);
  const uint64_t written = uint64_t{copy.left_pad} + copy.burst_bytes + copy.right_pad;
  const uint64_t dst_reach = (copy.bursts - 1) * copy.dst_pitch + written;
  const uint64_t src_reach = (copy.bursts - 1) * copy.src_pitch + copy.burst_bytes;
  const size_t dst_allocation = check(core, "the destination", *copy.dst, dst_reach, true);
  const size_t src_allocation = check(core, "the source", *copy.src, src_reach, false);
  core.account(copy.bursts * written);
  if (copy.dst->memory == OW_GLOBAL)
    return copy_out(core, copy, dst_reach, src_reach, dst_allocation);

  if (copy.src->memory == OW_GLOBAL) core.note_global_read(copy.src->data);
  if (copy.bursts == 1 && src_allocation >= kUncachedInputBytes) {
    core.read_ahead().on_copy_in(copy.src->data, copy.burst_bytes);
  }
  const bool is_plain = copy.bursts == 1 && written == copy.burst_bytes;
  if (is_plain && written > kSmallBytes && src_allocation != 0 && core.registers().defers_copies) {
    return core.deferred().defer(copy.dst->data, copy.src->data, written);
  }
  core.deferred().settle_local(copy.src->data, src_reach);
  if (copy.bursts > 1) core.deferred().settle_local(copy.dst->data, dst_reach);
  core.deferred().discard(copy.dst->data, dst_reach);
  isa::transfer(copy, {});
}

void fill_global(Core& core, const ow_span& dst, uint64_t bytes, uint64_t filler) {
  if (bytes == 0 || !core.has_vector_unit()) return;
  core.global().check("the destination", dst, bytes, true);
  core.account(bytes);
  core.note_progress();
  core.fence_streams();
  before_global_write(core, dst.data, bytes);
  const uint64_t words = bytes / sizeof filler;
  for (uint64_t i = 0; i < words; ++i)
    std::memcpy(dst.data + i * sizeof filler, &filler, sizeof filler);
  isa::fill_bytes(dst.data + words * sizeof filler, bytes % sizeof filler, filler);
}

const void* scalar_read(Core& core, const ow_span& span, int64_t offset, uint32_t bytes) {
  const ow_span element = moved(span, offset);
  check(core, "the element", element, bytes, false, 1);
  if (element.memory != OW_GLOBAL) {
    core.note_local_read(element.data);
    return core.deferred().source_of(element.data, bytes);
  }
  core.account(0);
  core.note_global_read(element.data);
  std::atomic_thread_fence(std::memory_order_acquire);
  return element.data;
}

void* scalar_write(Core& core, const ow_span& span, int64_t offset, uint32_t bytes) {
  const ow_span element = moved(span, offset);
  check(core, "the element", element, bytes, true, 1);
  core.account(0);
  if (element.memory == OW_GLOBAL) {
    core.fence_streams();
    before_global_write(core, element.data, bytes);
  } else {
    core.deferred().settle_local(element.data, bytes);
  }
  core.note_scalar_write(element.data, bytes);
  return element.data;
}

void* scalar_reference(Core& core, const ow_span& span, int64_t offset, uint32_t bytes) {
  scalar_read(core, span, offset, bytes);
  const ow_span element = moved(span, offset);
  core.account(0);
  if (element.memory == OW_GLOBAL) core.publish();
  core.deferred().settle_local(element.data, bytes);
  core.note_scalar_write(element.data, bytes);
  return element.data;
}

void expose(Core& core) {
  core.deferred().settle_all();
  core.registers().defers_copies = false;
}

// A kernel that talks through raw pointers must flush, so this stands in for both its stores and
// its loads.
void flush_cache(Core& core, const ow_span& span) {
  expose(core);
  core.publish();
  core.account(0);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  core.note_global_read(span.data);
}

}  // namespace opwright::aicore
