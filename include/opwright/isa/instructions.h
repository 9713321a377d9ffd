// The instruction set: all that a compiled kernel calls. Each instruction has an entry of its own,
// so that a static link drops the unused ones. One that faults stops its kernel and never returns.
#pragma once

#include "opwright/export.h"
#include "opwright/isa/shapes.h"
#include "opwright/status.h"

// Vector instructions.
#define OW_DECLARE(name, NAME) OW_API void ow_##name(const ow_vector* instruction);
OW_ELEMENTWISE_INSTRUCTIONS(OW_DECLARE)
#undef OW_DECLARE
OW_API void ow_cast(const ow_vector* instruction);
// One bit for each lane, densely. With no dst span the bits go to the compare register.
OW_API void ow_compare(const ow_vector* instruction);
// src0 where the bit is set, else src1. Null `bits` is the compare register.
OW_API void ow_select(const ow_vector* instruction, const ow_span* bits);
// scalar + step * (the lane's number, counted through the repeats).
OW_API void ow_iota(const ow_vector* instruction, uint64_t step);
// The elements at src0 + scalar + (each 32-bit byte offset in src1).
OW_API void ow_gather(const ow_vector* instruction);
// The reverse: src0's elements go to dst + scalar + (each offset).
OW_API void ow_scatter(const ow_vector* instruction);
// The blocks at src0 + (each offset), 8 in a repeat, whatever the mask.
OW_API void ow_gather_blocks(const ow_vector* instruction);
OW_API void ow_transpose_blocks(const ow_block_transpose* instruction);
// op(src0, src1) in src_type, then as ow_cast.
OW_API void ow_combine_and_cast(const ow_vector* instruction, ow_op op);
OW_API void ow_reduce(const ow_reduction* instruction);
// Returns how many elements it kept.
OW_API uint64_t ow_compress(const ow_compression* instruction);
OW_API void ow_rearrange(const ow_rearrangement* instruction);
OW_API void ow_sort(const ow_sorting* instruction);
OW_API void ow_merge(const ow_merging* instruction);

// Registers of the vector unit.
OW_API void ow_set_mask(uint64_t high, uint64_t low);
OW_API void ow_set_mask_counts(int counts);
OW_API void ow_set_dequant_scale(float scale);
OW_API void ow_load_compare_register(const ow_span* src);
OW_API void ow_store_compare_register(const ow_span* dst);
OW_API float ow_last_sum(void);
// `index` may be null.
OW_API float ow_last_extreme(uint32_t* index);
OW_API uint32_t ow_last_merge_count(uint32_t list);

// Copies.
OW_API void ow_copy(const ow_transfer* instruction);
// The mask-driven copy inside UB, whose counter mode counts the elements of each repeat.
OW_API void ow_copy_lanes(const ow_vector* instruction);
OW_API void ow_fill_global(const ow_span* dst, uint64_t bytes, uint64_t filler);
// An element's bits, for the padding of copies.
OW_API void ow_set_pad_value(uint64_t bits);
OW_API uint64_t ow_pad_value(void);
// Later copies into global memory combine with what is there.
OW_API void ow_set_atomic(ow_reducer reducer, ow_type type);
OW_API void ow_set_atomic_type(ow_type type);
OW_API void ow_clear_atomic(void);

// Scalar access. Each returns the address to use, which is good until the next instruction.
OW_API const void* ow_scalar_read(const ow_span* span, int64_t offset, uint32_t bytes);
OW_API void* ow_scalar_write(const ow_span* span, int64_t offset, uint32_t bytes);
// For an element that the kernel may read, or write, or both.
OW_API void* ow_scalar_reference(const ow_span* span, int64_t offset, uint32_t bytes);
// The kernel takes a raw pointer to the span.
OW_API void ow_expose(const ow_span* span);
OW_API void ow_flush_cache(const ow_span* span, int whole_cache);

// On-chip memory.
OW_API void ow_chip_reserve(ow_span* span, ow_memory memory, uint64_t bytes);
// Where the memory is all shared out, this fails only when an instruction uses the span.
OW_API void ow_chip_reserve_scratch(ow_span* span, ow_memory memory, uint64_t bytes);
OW_API void ow_chip_release_all(void);
OW_API void ow_chip_span(ow_span* span, ow_memory memory, uint64_t offset, uint64_t bytes);
// The span of a raw pointer into any memory.
OW_API void ow_chip_locate(ow_span* span, const void* pointer);

// A queue has its buffer back.
OW_API void ow_chip_retire(const ow_span* buffer);

// What only an observer needs to know. Kernels announce it while ow_observed is not zero.
OW_DATA int ow_observed;
OW_API void ow_announce_queue(const ow_queue_step* step);
// The storage is now that many buffers of a queue, or with zero one plain buffer.
OW_API void ow_announce_buffers(const ow_span* storage, uint32_t count);
// The hardware orders the next instruction of `to` behind those of `from`.
OW_API void ow_announce_order(ow_pipe from, ow_pipe to);
typedef enum ow_build_trait { OW_NO_AUTO_SYNC = 1, OW_WATCHES_INTEGERS = 2 } ow_build_trait;
OW_API void ow_announce_build(uint32_t traits);
// Of a value that its new type cannot hold. It also works outside a kernel.
OW_API void ow_announce_conversion(const char* file, uint32_t line, int64_t value, uint32_t bits,
                                   int is_signed);

// Synchronisation inside a core.
OW_API void ow_set_flag(ow_pipe from, ow_pipe to, uint32_t id);
OW_API void ow_wait_flag(ow_pipe from, ow_pipe to, uint32_t id);
OW_API void ow_pipe_barrier(ow_pipe pipe);

// Synchronisation between cores. Zero `cores` is all of the caller's kind.
OW_API void ow_sync_all(int includes_both_kinds);
OW_API void ow_sync_through(const ow_span* workspace, uint32_t cores);
OW_API void ow_cross_core_set(uint32_t mode, ow_pipe pipe, uint32_t id);
OW_API void ow_cross_core_wait(uint32_t id);
// A mailbox of one slot for each core and id: post waits until it is empty, take until it is full.
OW_API void ow_mailbox_post(uint32_t core, uint32_t id);
OW_API void ow_mailbox_take(uint32_t core, uint32_t id);
// Each launch has a counter, which starts at zero, for any address that names one.
OW_API void ow_counter_raise(const void* name);
OW_API void ow_counter_await(const void* name, uint32_t value);

// A lasting copy, which equal bytes share. It keeps rare, bulky facts out of every tensor.
OW_API const void* ow_intern(const void* data, size_t bytes);

OW_API ow_core_info* ow_core(void);
// A clock of 50 MHz. It measures the CPU, not a chip.
OW_API uint64_t ow_cycles(void);

// Diagnostics. These three also work outside a kernel, where a failure aborts the program.
OW_API int ow_print(const ow_text* text);
OW_API __attribute__((noreturn)) void ow_fail(ow_status status, ow_hazard hazard,
                                              const ow_text* cause);
OW_API __attribute__((noreturn)) void ow_fail_assertion(const char* file, int line,
                                                        const char* condition, const ow_text* text);
// `row_length` elements go on each line; zero puts all on one.
OW_API void ow_dump(const ow_span* span, ow_type type, uint32_t label, uint32_t count,
                    uint32_t row_length);
