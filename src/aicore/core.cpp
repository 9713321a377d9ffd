#include "aicore/core.h"

#include <algorithm>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "aicore/launch.h"
#include "aicore/observer.h"
#include "aicore/traps.h"
#include "base/interruption.h"

namespace opwright::aicore {
namespace {

// Bounds what idle cores keep resident.
constexpr size_t kMaxSpareCores = 128;

struct Spares {
  std::mutex mutex;
  std::vector<std::unique_ptr<Core>> cores;
};

Spares& spares() {
  static auto* const instance = new Spares;
  return *instance;
}

}  // namespace

constinit thread_local Core* Core::current_ = nullptr;

std::unique_ptr<Core> Core::acquire(Launch& launch) {
  std::unique_ptr<Core> core;
  if (const std::lock_guard lock(spares().mutex); !spares().cores.empty()) {
    auto& cores = spares().cores;
    const auto own = std::find_if(cores.rbegin(), cores.rend(), [](const auto& spare) {
      return spare->last_thread_ == &current_;
    });
    if (own != cores.rend()) std::swap(*own, cores.back());
    core = std::move(cores.back());
    cores.pop_back();
  }
  if (!core) core = std::make_unique<Core>();
  core->last_thread_ = &current_;
  core->launch_ = &launch;
  core->observer_ = launch.observer();
  core->simd_ = &simd::routines();
  core->global_.reset();
  return core;
}

void Core::recycle(std::unique_ptr<Core> core) {
  core->matmul_store_.clear();
  const std::lock_guard lock(spares().mutex);
  if (spares().cores.size() < kMaxSpareCores) spares().cores.push_back(std::move(core));
}

void Core::start(uint32_t slot) {
  slot_ = slot;
  info_ = launch_->layout().info(slot);
  is_mixed_ = launch_->layout().is_mixed();
  matmul_store_.clear();
  registers_ = {};
  registers_.defers_copies = observer_ == nullptr;
  polls_ = {};
  memory_.release_all();
  deferred_.clear();
  held_in_ = nullptr;
  fault_.reset();
  signal_ = 0;
  stack_.clear();
  ++activity_;
  if (observer_ != nullptr) observer_->on_start(*this);
  fiber_.start(&run_kernel, this);
}

void Core::resume() {
  state_ = State::kRunning;
  current_ = this;
  fiber_.resume();
  current_ = nullptr;
  fence_streams();
}

void Core::run_kernel(void* argument) {
  Core& core = *static_cast<Core*>(argument);
  try {
    core.launch_->run_body();
  } catch (...) {
    core.fault_ = Error(OW_KERNEL_FAULT, "the kernel threw an exception, which the chip cannot do");
  }
  core.state_ = core.fault_ ? State::kStopped : State::kFinished;
  core.fiber_.leave();
}

void Core::check_in() {
  budget_ = kBudget;
  stop_if_asked();
  launch_->recruit_if_long();
}

void Core::publish() {
  deferred_.settle_all();
  fence_streams();
}

void Core::suspend(State state, const char* call) {
  state_ = state;
  held_in_ = call;
  fiber_.suspend();
  stop_if_asked();
  // A core that polls is still in its loop when it runs.
  if (state == State::kWaiting) held_in_ = nullptr;
}

void Core::pause_polling() {
  if (observer_ != nullptr && polls_.is_polling()) observer_->on_poll(*this);
  suspend(State::kPolling,
          "a loop that polls global memory (for longer than OPWRIGHT_WATCHDOG_SECONDS)");
}

void Core::give_way() {
  const char* const held_in = held_in_;
  note_progress();
  suspend(State::kPolling, held_in);
}

void Core::stop_if_asked() {
  if (Interruption::is_due()) stop_for_signal(SIGINT, nullptr);
  if (!launch_->is_stopping()) return;
  stack_.capture();
  stop();
}

void Core::record_fault(const char* instruction) {
  fault_ = current_error();
  if (instruction != nullptr) {
    fault_ = Error(fault_->status(), fmt::format("{}: {}", instruction, fault_->what()),
                   fault_->hazard());
  }
  stack_.capture();
}

void Core::stop() {
  state_ = State::kStopped;
  fiber_.leave();
}

void Core::stop_for_signal(int signal, const void* address) {
  // Walking a wrecked stack may trap again.
  if (signal_ == 0) {
    signal_ = signal;
    signal_address_ = address;
    stack_.capture();
  }
  stop();
}

std::optional<Error> Core::fault() const {
  if (signal_ == 0) return fault_;
  std::string cause = describe_trap(signal_, signal_address_);
  ow_hazard hazard = hazard_of_trap(signal_);
  if (signal_ == SIGSEGV && fiber_.is_in_guard(signal_address_)) {
    cause = "the stack overflows";
    hazard = OW_HAZARD_CAPACITY;
  }
  if (const ow_memory memory = memory_.overrun_by(signal_address_); memory != OW_NO_MEMORY) {
    cause = fmt::format("a raw pointer overflows {}, to address {}", memory_name(memory),
                        static_cast<int64_t>(memory_.offset_of(signal_address_, memory)));
  }
  return Error(OW_KERNEL_FAULT, cause, hazard);
}

}  // namespace opwright::aicore
