// The compiler's intrinsics that projects call beside the library.
#pragma once

#include "opwright_ascendc/copy.h"

inline void pipe_barrier(pipe_t pipe) { ow_pipe_barrier(static_cast<ow_pipe>(pipe)); }

inline void set_flag(pipe_t from, pipe_t to, int32_t id) {
  ow_set_flag(static_cast<ow_pipe>(from), static_cast<ow_pipe>(to), static_cast<uint32_t>(id));
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  ow_wait_flag(static_cast<ow_pipe>(from), static_cast<ow_pipe>(to), static_cast<uint32_t>(id));
}

inline int64_t get_block_idx() { return ow_core()->index / ow_core()->cores_in_block; }
inline int64_t get_block_num() { return ow_core()->blocks; }
inline int64_t get_subblockid() { return ow_core()->index_in_block; }
inline int64_t get_subblockdim() { return ow_core()->cores_in_block; }

inline void set_vector_mask(uint64_t high, uint64_t low) { ow_set_mask(high, low); }
inline void set_mask_norm() { ow_set_mask_counts(0); }
inline void set_mask_count() { ow_set_mask_counts(1); }
inline void set_atomic_none() { ow_clear_atomic(); }
[[noreturn]] inline void trap() { AscendC::Trap(); }

inline uint64_t sbitset0(uint64_t bits, int64_t place) {
  return bits & ~(uint64_t{1} << (place & 63));
}
inline uint64_t sbitset1(uint64_t bits, int64_t place) {
  return bits | uint64_t{1} << (place & 63);
}

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The pointer to an address in UB. The cube unit's intrinsics take it for one in their own
// memories.
inline uintptr_t get_imm(uint64_t address) {
  ow_span span;
  ow_chip_span(&span, OW_UB, 0, 0);
  ow_expose(&span);
  return reinterpret_cast<uintptr_t>(span.data) + address;
}

inline void dcci(const volatile void* address, uint64_t whole_cache, uint64_t /*where*/ = 0) {
  ow_span span;
  ow_chip_locate(&span, const_cast<const void*>(address));
  ow_flush_cache(&span, whole_cache != 0 ? 1 : 0);
}

#define OW_RAW_COPY(name)                                                                \
  inline void name(void* dst, const void* src, uint8_t /*stream_id*/, uint16_t bursts,   \
                   uint16_t blocks, uint16_t src_gap, uint16_t dst_gap) {                \
    ow_span to;                                                                          \
    ow_span from;                                                                        \
    ow_chip_locate(&to, dst);                                                            \
    ow_chip_locate(&from, src);                                                          \
    opwright::ascendc::copy_blocks(#name, to, from, {bursts, blocks, src_gap, dst_gap}); \
  }
OW_RAW_COPY(copy_gm_to_ubuf)
OW_RAW_COPY(copy_ubuf_to_gm)
OW_RAW_COPY(copy_ubuf_to_ubuf)
#undef OW_RAW_COPY
