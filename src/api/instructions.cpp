// The entries of the instruction set.
#include "opwright/isa/instructions.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "aicore/copy_unit.h"
#include "aicore/launch.h"
#include "aicore/print.h"
#include "aicore/vector_unit.h"
#include "api/execute.h"
#include "base/intern.h"

namespace {

namespace aicore = opwright::aicore;
using aicore::Core;
using opwright::api::abort_on_host;
using opwright::api::announce;
using opwright::api::execute;
using opwright::api::issue;
using opwright::api::synchronise;
using Observer = aicore::LaunchObserver;
using aicore::announced::Lanewise;
using aicore::announced::Run;
using aicore::announced::Scalar;

template <typename Describe>
[[noreturn]] void fail_because(ow_status status, ow_hazard hazard, Describe describe) {
  if (Core::current() == nullptr) abort_on_host(describe());
  execute(nullptr, [&](Core&) {
    std::string cause = describe();
    while (cause.ends_with('\n')) cause.pop_back();
    throw opwright::Error(status, cause, hazard);
  });
  std::abort();
}

}  // namespace

#define OW_DEFINE(op, OP)                                                                    \
  void ow_##op(const ow_vector* instruction) {                                               \
    issue(                                                                                   \
        instruction->name, [&](Core& core) { elementwise(core, OW_OP_##OP, *instruction); }, \
        [&] {                                                                                \
          return Lanewise{instruction, Lanewise::kMap, OW_OP_##OP};                          \
        });                                                                                  \
  }
OW_ELEMENTWISE_INSTRUCTIONS(OW_DEFINE)
#undef OW_DEFINE

OW_DEFINE_ENTRY(cast, ow_vector, Lanewise{instruction})
OW_DEFINE_ENTRY(compare, ow_vector, Lanewise{instruction, Lanewise::kCompare})
OW_DEFINE_ENTRY(gather, ow_vector, Lanewise{instruction, Lanewise::kGather})
OW_DEFINE_ENTRY(scatter, ow_vector, Lanewise{instruction, Lanewise::kScatter})
OW_DEFINE_ENTRY(gather_blocks, ow_vector, Lanewise{instruction, Lanewise::kGatherBlocks})
OW_DEFINE_ENTRY(copy_lanes, ow_vector, Lanewise{instruction, Lanewise::kCopyLanes})
OW_DEFINE_ENTRY(transpose_blocks, ow_block_transpose, instruction)
OW_DEFINE_ENTRY(reduce, ow_reduction, instruction)
OW_DEFINE_ENTRY(rearrange, ow_rearrangement, instruction)
OW_DEFINE_ENTRY(sort, ow_sorting, instruction)
OW_DEFINE_ENTRY(merge, ow_merging, instruction)
OW_DEFINE_ENTRY(copy, ow_transfer, instruction)

uint64_t ow_compress(const ow_compression* instruction) {
  return execute(
      instruction->name, [&](Core& core) { return compress(core, *instruction); },
      [&](Observer& observer, Core& core, uint64_t kept) {
        observer.on_instruction(core, aicore::announced::Compression{instruction, kept});
      });
}

void ow_select(const ow_vector* instruction, const ow_span* bits) {
  issue(
      instruction->name, [&](Core& core) { aicore::select(core, *instruction, bits); },
      [&] {
        return Lanewise{instruction, Lanewise::kSelect, OW_OP_IDENTITY, bits};
      });
}

void ow_combine_and_cast(const ow_vector* instruction, ow_op op) {
  issue(
      instruction->name, [&](Core& core) { combine_and_cast(core, op, *instruction); },
      [&] { return Lanewise{instruction}; });
}

void ow_iota(const ow_vector* instruction, uint64_t step) {
  issue(
      instruction->name, [&](Core& core) { iota(core, *instruction, step); },
      [&] { return Lanewise{instruction}; });
}

void ow_set_mask(uint64_t high, uint64_t low) {
  execute("SetVectorMask", [&](Core& core) {
    core.registers().mask.bits[0] = low;
    core.registers().mask.bits[1] = high;
  });
}

void ow_set_mask_counts(int counts) {
  execute("SetMaskCount", [&](Core& core) { core.registers().mask.counts = counts != 0; });
}

void ow_set_dequant_scale(float scale) {
  execute("SetDeqScale", [&](Core& core) { core.registers().dequant_scale = scale; });
}

void ow_load_compare_register(const ow_span* src) {
  issue(
      "SetCmpMask",
      [&](Core& core) {
        auto& bits = core.registers().compare;
        std::memcpy(bits, core.local("the source", *src, sizeof bits), sizeof bits);
      },
      [&] {
        return Run{src, sizeof(aicore::Registers::compare), OW_PIPE_V, false};
      });
}

void ow_store_compare_register(const ow_span* dst) {
  issue(
      "GetCmpMask",
      [&](Core& core) {
        const auto& bits = core.registers().compare;
        std::memcpy(core.local("the destination", *dst, sizeof bits), bits, sizeof bits);
      },
      [&] {
        return Run{dst, sizeof(aicore::Registers::compare), OW_PIPE_V, true};
      });
}

float ow_last_sum() {
  return execute("GetAccVal", [](Core& core) { return core.registers().last_sum; });
}

float ow_last_extreme(uint32_t* index) {
  return execute("GetReduceMaxMinCount", [&](Core& core) { return last_extreme(core, index); });
}

void ow_set_pad_value(uint64_t bits) {
  execute("SetPadValue", [&](Core& core) { core.registers().pad_value = bits; });
}

uint64_t ow_pad_value() {
  return execute("DataCopyPad", [](Core& core) { return core.registers().pad_value.value_or(0); });
}

uint32_t ow_last_merge_count(uint32_t list) {
  return execute("GetMrgSortResult",
                 [&](Core& core) { return core.registers().merge_counts[list % 4]; });
}

void ow_fill_global(const ow_span* dst, uint64_t bytes, uint64_t filler) {
  issue(
      "Fill", [&](Core& core) { fill_global(core, *dst, bytes, filler); },
      [&] {
        return Run{dst, ow_has_vector_unit() != 0 ? bytes : 0, OW_PIPE_ALL, true};
      });
}

void ow_set_atomic(ow_reducer reducer, ow_type type) {
  execute("SetAtomic", [&](Core& core) { core.registers().atomic = {true, reducer, type}; });
}

void ow_set_atomic_type(ow_type type) {
  execute("SetAtomicType", [&](Core& core) { core.registers().atomic.type = type; });
}

void ow_clear_atomic() {
  execute("SetAtomicNone", [](Core& core) { core.registers().atomic.is_on = false; });
}

const void* ow_scalar_read(const ow_span* span, int64_t offset, uint32_t bytes) {
  return issue(
      "GetValue", [&](Core& core) { return scalar_read(core, *span, offset, bytes); },
      [&] {
        return Scalar{aicore::moved(*span, offset), bytes, Scalar::kRead};
      });
}

void* ow_scalar_write(const ow_span* span, int64_t offset, uint32_t bytes) {
  return issue(
      "SetValue", [&](Core& core) { return scalar_write(core, *span, offset, bytes); },
      [&] {
        return Scalar{aicore::moved(*span, offset), bytes, Scalar::kWrite};
      });
}

void* ow_scalar_reference(const ow_span* span, int64_t offset, uint32_t bytes) {
  return issue(
      "operator()", [&](Core& core) { return scalar_reference(core, *span, offset, bytes); },
      [&] {
        return Scalar{aicore::moved(*span, offset), bytes, Scalar::kEither};
      });
}

void ow_expose(const ow_span* span) {
  issue(
      "GetPhyAddr", [](Core& core) { expose(core); },
      [&] { return aicore::announced::Exposure{span}; });
}

void ow_flush_cache(const ow_span* span, int whole_cache) {
  issue(
      "DataCacheCleanAndInvalid", [&](Core& core) { flush_cache(core, *span); },
      [&] {
        return aicore::announced::Flush{span, whole_cache != 0};
      });
}

void ow_chip_reserve(ow_span* span, ow_memory memory, uint64_t bytes) {
  execute("InitBuffer", [&](Core& core) { *span = core.memory().reserve(memory, bytes); });
}

void ow_chip_reserve_scratch(ow_span* span, ow_memory memory, uint64_t bytes) {
  execute("InitBuffer", [&](Core& core) { *span = core.memory().reserve_scratch(memory, bytes); });
}

void ow_chip_release_all() {
  execute(
      "TPipe", [](Core& core) { core.memory().release_all(); },
      [](Observer& observer, Core& core) { observer.on_order(core, OW_PIPE_ALL, OW_PIPE_S); });
}

void ow_chip_span(ow_span* span, ow_memory memory, uint64_t offset, uint64_t bytes) {
  execute("LocalTensor", [&](Core& core) { *span = core.memory().span_at(memory, offset, bytes); });
}

void ow_chip_locate(ow_span* span, const void* pointer) {
  execute("an intrinsic", [&](Core& core) { *span = core.memory().locate(pointer); });
}

void ow_chip_retire(const ow_span* buffer) {
  execute("FreeTensor",
          [&](Core& core) { core.deferred().retire(buffer->begin, buffer->end - buffer->begin); });
}

void ow_announce_queue(const ow_queue_step* step) {
  constexpr const char* kNames[] = {"AllocTensor", "EnQue", "DeQue", "FreeTensor"};
  announce(kNames[step->event],
           [&](Observer& observer, Core& core) { observer.on_queue_step(core, *step); });
}

void ow_announce_buffers(const ow_span* storage, uint32_t count) {
  announce("InitBuffer",
           [&](Observer& observer, Core& core) { observer.on_buffers(core, *storage, count); });
}

void ow_announce_order(ow_pipe from, ow_pipe to) {
  announce("unitFlag", [&](Observer& observer, Core& core) { observer.on_order(core, from, to); });
}

void ow_announce_build(uint32_t traits) {
  announce("the kernel", [&](Observer& observer, Core& core) { observer.on_build(core, traits); });
}

void ow_set_flag(ow_pipe from, ow_pipe to, uint32_t id) {
  execute(
      "SetFlag", [&](Core& core) { set_flag(core, from, to, id); },
      [&](Observer& observer, Core& core) { observer.on_set_flag(core, from, to, id); });
}

void ow_wait_flag(ow_pipe from, ow_pipe to, uint32_t id) {
  execute(
      "WaitFlag", [&](Core& core) { wait_flag(core, from, to, id); },
      [&](Observer& observer, Core& core) { observer.on_wait_flag(core, from, to, id); });
}

void ow_pipe_barrier(ow_pipe pipe) {
  execute(
      "PipeBarrier", [&](Core& core) { pipe_barrier(core, pipe); },
      [&](Observer& observer, Core& core) {
        observer.on_order(core, pipe, pipe == OW_PIPE_ALL ? OW_PIPE_S : pipe);
      });
}

void ow_sync_all(int includes_both_kinds) {
  synchronise("SyncAll", [&](Core& core) { sync_all(core, includes_both_kinds != 0); });
}

void ow_sync_through(const ow_span* workspace, uint32_t cores) {
  synchronise("SyncAll", [&](Core& core) { sync_through(core, *workspace, cores); });
}

void ow_cross_core_set(uint32_t mode, ow_pipe pipe, uint32_t id) {
  synchronise("CrossCoreSetFlag", [&](Core& core) { cross_core_set(core, mode, pipe, id); });
}

void ow_cross_core_wait(uint32_t id) {
  synchronise("CrossCoreWaitFlag", [&](Core& core) { cross_core_wait(core, id); });
}

void ow_mailbox_post(uint32_t core, uint32_t id) {
  synchronise("IBSet", [&](Core& self) { turn_mailbox(self, core, id, true); });
}

void ow_mailbox_take(uint32_t core, uint32_t id) {
  synchronise("IBWait", [&](Core& self) { turn_mailbox(self, core, id, false); });
}

void ow_counter_raise(const void* name) {
  synchronise("GroupBarrier", [&](Core& core) { raise_counter(core, name); });
}

void ow_counter_await(const void* name, uint32_t value) {
  synchronise("GroupBarrier", [&](Core& core) { await_counter(core, name, value); });
}

const void* ow_intern(const void* data, size_t bytes) { return opwright::intern(data, bytes); }

ow_core_info* ow_core() {
  return execute(nullptr, [](Core& core) { return &core.info(); });
}

uint64_t ow_cycles() {
  return opwright::Clock::now().time_since_epoch() / std::chrono::nanoseconds(20);
}

int ow_print(const ow_text* text) {
  if (Core::current() == nullptr) {
    const std::string line = aicore::format_text(*text);
    return static_cast<int>(std::fwrite(line.data(), 1, line.size(), stdout));
  }
  return execute("printf", [&](Core& core) {
    core.account(0);
    const std::string line = aicore::format_text(*text);
    core.launch().output().write(core.slot(), line);
    return static_cast<int>(line.size());
  });
}

void ow_fail(ow_status status, ow_hazard hazard, const ow_text* cause) {
  fail_because(status, hazard, [&] { return aicore::format_text(*cause); });
}

void ow_fail_assertion(const char* file, int line, const char* condition, const ow_text* text) {
  fail_because(OW_KERNEL_FAULT, OW_NO_HAZARD, [&] {
    const std::string message = aicore::format_text(*text);
    return fmt::format("assertion `{}' failed in {}:{}{}{}", condition, file, line,
                       message.empty() ? "" : ": ", message);
  });
}

void ow_dump(const ow_span* span, ow_type type, uint32_t label, uint32_t count,
             uint32_t row_length) {
  execute("DumpTensor", [&](Core& core) { dump(core, *span, type, label, count, row_length); });
}
