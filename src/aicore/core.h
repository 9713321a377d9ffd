#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "aicore/call_stack.h"
#include "aicore/chip_memory.h"
#include "aicore/deferred_copies.h"
#include "aicore/fiber.h"
#include "aicore/global_memory.h"
#include "aicore/matmul_store.h"
#include "aicore/poll_detector.h"
#include "aicore/read_ahead.h"
#include "base/error.h"
#include "isa/transfer.h"
#include "opwright/isa/cube.h"
#include "simd/routines.h"

namespace opwright::aicore {

class Launch;
class LaunchObserver;

inline constexpr uint32_t kFlagIds = 8;

// What a kernel finds reset when it starts.
struct Registers {
  isa::MaskRegister mask;
  isa::AtomicMode atomic;
  float dequant_scale = 1;
  float last_sum = 0;
  float last_extreme = 0;
  std::optional<uint32_t> last_extreme_index;
  std::optional<uint64_t> pad_value;
  uint32_t merge_counts[4] = {};
  Byte compare[isa::kMaxLanes / 8] = {};
  uint16_t flags[OW_PIPE_ALL][OW_PIPE_ALL][kFlagIds] = {};  // sets that no wait has taken
  ow_cube_registers cube = {};
  bool defers_copies = true;
};

// A logical core: a fiber, its memories and its registers. One thread uses it at a time, and it is
// reused for one block after another, so that its UB stays in that thread's cache.
class Core {
 public:
  enum class State { kRunning, kWaiting, kPolling, kFinished, kStopped };

  // The one that this thread is running, or null.
  static Core* current() { return current_; }

  // Prefers the core that this thread had last.
  static std::unique_ptr<Core> acquire(Launch& launch);
  static void recycle(std::unique_ptr<Core> core);

  // For the scheduler.
  void start(uint32_t slot);
  void resume();
  State state() const { return state_; }
  bool is_ready() const { return state_ == State::kPolling || is_released_(wait_context_); }
  bool take_progress() { return polls_.take_progress(); }
  // Of a core that is stopped: its own fault, or else the call that it was held in.
  std::optional<Error> fault() const;
  const char* held_in() const { return held_in_; }
  const CallStack& stack() const { return stack_; }

  // For instructions.
  Launch& launch() const { return *launch_; }
  LaunchObserver* observer() const { return observer_; }
  uint32_t slot() const { return slot_; }
  ow_core_info& info() { return info_; }
  const ow_core_info& info() const { return info_; }
  Registers& registers() { return registers_; }
  ChipMemory& memory() { return memory_; }
  GlobalMemory& global() { return global_; }
  DeferredCopies& deferred() { return deferred_; }
  ReadAhead& read_ahead() { return read_ahead_; }
  MatmulStore& matmul_store() { return matmul_store_; }
  const simd::Routines& simd() const { return *simd_; }
  void use_routines(const simd::Routines& routines) { simd_ = &routines; }
  // As large as UB, and then some.
  Byte* scratch() const { return scratch_.data(); }
  static constexpr size_t kScratchBytes = size_t{512} * 1024;

  // In a block with both kinds of core, each passes over the other's work, as the chip compiles it
  // away. A core that is alone in its block does both.
  bool has_vector_unit() const { return !is_mixed_ || info_.is_cube == 0; }
  bool has_cube_unit() const {
    return !is_mixed_ || info_.is_cube != 0 || registers_.cube.stands_in_for_cube != 0;
  }
  bool runs_move(uint32_t to, uint32_t from) const {
    if (!is_mixed_) [[likely]]
      return true;
    if (to == OW_UB || from == OW_UB) return has_vector_unit();
    return to == OW_TSCM || to == OW_NO_MEMORY || from == OW_NO_MEMORY || has_cube_unit();
  }

  // Checks an operand in UB, and makes its bytes good to read and write in place.
  Byte* local(const char* role, const ow_span& span, uint64_t bytes, uint64_t alignment = 32) {
    memory_.check(role, span, bytes, alignment);
    deferred_.settle_local(span.data, bytes);
    return span.data;
  }

  // Every instruction that does work calls this.
  void account(uint64_t bytes) {
    activity_.store(activity_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    budget_ -= static_cast<int64_t>(bytes) + kInstructionCost;
    if (budget_ < 0) [[unlikely]]
      check_in();
  }

  // For work that is too large to be a part of polling.
  void note_progress() { polls_.on_progress(); }

  // May run other cores.
  void note_global_read(const void* address) {
    if (polls_.on_read(address)) [[unlikely]]
      pause_polling();
  }

  // Reading one place in UB over and over is no sign of life: nothing else can change it.
  void note_local_read(const void* address) {
    if (std::exchange(last_local_read_, address) != address) account(0);
  }

  void note_scalar_write(const Byte* address, uint32_t bytes) { polls_.on_write(address, bytes); }

  void note_streaming() { has_streamed_ = true; }

  // Orders streamed copies before the writes that follow.
  void fence_streams() {
    if (std::exchange(has_streamed_, false)) simd_->stream_fence();
  }

  // Call before telling another core anything, so that it sees and disturbs nothing half done.
  void publish();

  // Runs other cores until `is_released()`. The caller's frames must need no destructors.
  template <typename Predicate>
  void wait(const char* call, const Predicate& is_released) {
    is_released_ = [](const void* context) { return (*static_cast<const Predicate*>(context))(); };
    wait_context_ = &is_released;
    while (!is_released()) suspend(State::kWaiting, call);
    wait_context_ = nullptr;
  }

  // Runs the other cores until each waits, polls or ends.
  void give_way();

  // Call inside a catch block, and stop() after it. `instruction` may be null.
  void record_fault(const char* instruction);
  [[noreturn]] void stop();

  // For signal handlers.
  [[noreturn]] void stop_for_signal(int signal, const void* address);
  uint64_t activity() const { return activity_.load(std::memory_order_relaxed); }

 private:
  // In bytes, which stand in for time.
  static constexpr int64_t kInstructionCost = 1024;
  static constexpr int64_t kBudget = int64_t{512} * 1024;

  static void run_kernel(void* argument);
  void check_in();
  void pause_polling();
  void stop_if_asked();
  void suspend(State state, const char* call);

  [[gnu::tls_model("initial-exec")]] static constinit thread_local Core* current_;

  Launch* launch_ = nullptr;
  LaunchObserver* observer_ = nullptr;
  const simd::Routines* simd_ = nullptr;
  int64_t budget_ = kBudget;
  std::atomic<uint64_t> activity_ = 0;
  ChipMemory memory_;
  DeferredCopies deferred_;
  ReadAhead read_ahead_;
  GlobalMemory global_;
  PollDetector polls_;
  Registers registers_;
  ow_core_info info_{};
  bool is_mixed_ = false;
  MatmulStore matmul_store_;
  uint32_t slot_ = 0;
  const void* last_local_read_ = nullptr;
  bool has_streamed_ = false;
  Pages scratch_{kScratchBytes};
  Fiber fiber_;
  const void* last_thread_ = nullptr;

  State state_ = State::kFinished;
  bool (*is_released_)(const void* context) = nullptr;
  const void* wait_context_ = nullptr;
  const char* held_in_ = nullptr;
  std::optional<Error> fault_;
  int signal_ = 0;
  const void* signal_address_ = nullptr;
  CallStack stack_;
};

}  // namespace opwright::aicore
