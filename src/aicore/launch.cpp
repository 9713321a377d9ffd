#include "aicore/launch.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "aicore/traps.h"
#include "base/interruption.h"
#include "base/log.h"
#include "device/soc.h"

namespace opwright::aicore {
namespace {

using std::chrono::microseconds;

constexpr uint32_t kMaxBlocks = 65535;
constexpr microseconds kShortLaunch{20};
constexpr microseconds kHelperArrival{150};

struct OwnedCall {
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::string name;
  std::vector<Line> arguments;
  ow_kernel_call call;
};

}  // namespace

// One thread's part in a launch.
class Launch::Scheduler {
 public:
  explicit Scheduler(Launch& launch) : launch_(launch) {}
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  ~Scheduler() {
    if (spare_) Core::recycle(std::move(spare_));
  }

  void run() {
    while (true) {
      const uint32_t epoch = launch_.epoch_;
      if (start_next()) continue;
      if (parked_.empty()) return;
      const bool polls = resume_ready();
      if (launch_.epoch_ == epoch) stall(epoch, polls);
    }
  }

 private:
  bool start_next() {
    leave_a_share_to_helpers();
    uint32_t slot = 0;
    if (!launch_.claim(slot)) return false;
    stop_if_interrupted();
    auto core = spare_ ? std::move(spare_) : Core::acquire(launch_);
    core->start(slot);
    if (advance(core)) {
      launch_.recruit_if_long();
    } else {
      parked_.push_back(std::move(core));
      launch_.recruit();
    }
    return true;
  }

  // Fibers never migrate, so a thread that took every core up to a barrier would be left alone with
  // all the work behind it.
  void leave_a_share_to_helpers() {
    const uint32_t at_once = std::min(launch_.layout_.cores(), launch_.resident_limit_);
    if (has_waited_for_helpers_ || parked_.size() * launch_.width_ < at_once) return;
    has_waited_for_helpers_ = true;
    spin_until([&] { return launch_.started_ >= at_once; }, kHelperArrival);
  }

  // Returns whether the core has ended, and then takes it.
  bool advance(std::unique_ptr<Core>& core) {
    core->resume();
    const Core::State state = core->state();
    if (state == Core::State::kWaiting || state == Core::State::kPolling) {
      if (core->take_progress() || state == Core::State::kWaiting) launch_.note_progress();
      return false;
    }
    if (state == Core::State::kFinished && core->observer() != nullptr)
      core->observer()->on_finish(*core);
    launch_.retire(*core);
    if (spare_) Core::recycle(std::move(spare_));
    spare_ = std::move(core);
    return true;
  }

  // Returns whether any core polls.
  bool resume_ready() {
    bool polls = false;
    for (auto& core : parked_) {
      if ((launch_.is_stopping() || core->is_ready()) && advance(core)) continue;
      polls |= core->state() == Core::State::kPolling;
    }
    std::erase(parked_, nullptr);
    return polls;
  }

  void stall(uint32_t epoch, bool polls) {
    if (!polls || has_polled_in_vain(epoch)) {
      if (stuck_in_ != epoch) launch_.declare_stuck(epoch);
      stuck_in_ = epoch;
    }
    if (polls) {
      std::this_thread::yield();
    } else if (!spin_until([&] { return launch_.epoch_ != epoch; })) {
      launch_.epoch_.wait(epoch);
    }
  }

  bool has_polled_in_vain(uint32_t epoch) {
    // A pause in a debugger must not use up the patience.
    constexpr Clock::duration kLongestRound = std::chrono::milliseconds(250);
    const auto now = Clock::now();
    polled_for_ = polled_in_ == epoch ? polled_for_ + std::min(now - last_round_, kLongestRound)
                                      : Clock::duration();
    polled_in_ = epoch;
    last_round_ = now;
    // The host, or another stream, may yet write what is polled for.
    return watchdog_seconds() > 0 && polled_for_ > std::chrono::seconds(watchdog_seconds());
  }

  Launch& launch_;
  TrapScope traps_;
  std::vector<std::unique_ptr<Core>> parked_;
  std::unique_ptr<Core> spare_;
  bool has_waited_for_helpers_ = false;
  std::optional<uint32_t> stuck_in_;
  std::optional<uint32_t> polled_in_;
  Clock::duration polled_for_{};
  Clock::time_point last_round_;
};

std::function<void()> prepare_launch(const ow_kernel_call& call, ThreadPool& pool) {
  if (call.name == nullptr || call.entry == nullptr || call.shape > OW_BLOCK_CUBE_AND_TWO_VECTORS ||
      (call.arguments == nullptr && call.argument_bytes > 0)) {
    fail(OW_INVALID_ARGUMENT,
         "a kernel call needs a name, an entry, its arguments and a valid shape");
  }
  if (call.blocks == 0 || call.blocks > kMaxBlocks) {
    throw Error(OW_INVALID_ARGUMENT,
                fmt::format("kernel {}: blockDim is {}, but must be from 1 to {}", call.name,
                            call.blocks, kMaxBlocks),
                OW_HAZARD_INVALID_ARGUMENT);
  }
  device::announce_substitution();
  log(OW_LOG_INFO, "launching kernel {} on {} blocks", call.name, call.blocks);

  auto owned = std::make_shared<OwnedCall>(OwnedCall{call.name, {}, call});
  owned->arguments.resize(call.argument_bytes / sizeof(OwnedCall::Line) + 1);
  std::copy_n(static_cast<const std::byte*>(call.arguments), call.argument_bytes,
              reinterpret_cast<std::byte*>(owned->arguments.data()));
  owned->call.name = owned->name.c_str();
  owned->call.arguments = owned->arguments.data();
  return [owned, &pool] { Launch(owned->call, pool).execute(); };
}

Launch::Launch(const ow_kernel_call& call, ThreadPool& pool)
    : call_(call),
      pool_(pool),
      layout_(call.blocks, call.shape),
      resident_limit_(layout_.resident_limit(device::describe_soc(device::soc_name()))),
      width_(
          current_observer != nullptr
              ? 1
              : std::min({static_cast<uint32_t>(std::min(pool.width(), ThreadPool::launch_width)),
                          layout_.cores(), resident_limit_})),
      output_(layout_.cores()) {}

void Launch::execute() {
  if (current_observer != nullptr) observer_ = current_observer->on_launch(*this);
  take_part();
  if (has_recruited_) {
    helpers_ -= pool_.withdraw(*this);
    pool_.wait([this] { return helpers_ == 0; });
  }
  output_.flush();
  if (!is_stopping_) return;
  if (observer_) report_.tell(*observer_, layout_, started_);
  throw report_.to_error(call_.name, layout_, started_);
}

void Launch::run() {
  take_part();
  // The launch may be gone as soon as the count drops.
  ThreadPool& pool = pool_;
  --helpers_;
  pool.wake_waiters();
}

void Launch::take_part() {
  std::unique_lock lock(mutex_);
  ++threads_;
  lock.unlock();
  try {
    Scheduler(*this).run();
    lock.lock();
  } catch (...) {
    lock.lock();
    report_.add_failure(current_error());
    stop();
  }
  --threads_;
  note_progress();
}

void Launch::recruit_if_long() {
  if (width_ > 1 && !has_recruited_ && Clock::now() - start_time_ > kShortLaunch) recruit();
}

void Launch::expect_long_work() {
  if (width_ > 1) recruit();
}

// Only the first thread gets past the flag, as the others come after it is set.
void Launch::recruit() {
  if (has_recruited_) return;
  has_recruited_ = true;
  helpers_ = static_cast<int>(std::min(width_ - 1, layout_.cores() - started_));
  if (helpers_ > 0) pool_.submit(*this, ThreadPool::current_ticket(), helpers_);
}

bool Launch::claim(uint32_t& slot) {
  slot = started_;
  do {
    if (is_stopping_ || slot == layout_.cores() || slot >= retired_ + resident_limit_) return false;
  } while (!started_.compare_exchange_weak(slot, slot + 1));
  return true;
}

void Launch::retire(const Core& core) {
  output_.finish(core.slot());
  if (core.state() == Core::State::kStopped) {
    const std::lock_guard lock(mutex_);
    report_.add(core);
    stop();
  }
  ++retired_;
  note_progress();
}

std::span<Signals> Launch::signals() {
  std::call_once(signals_exist_, [this] { signals_ = std::vector<Signals>(layout_.cores()); });
  return signals_;
}

std::atomic<uint32_t>& Launch::counter(const void* name) {
  const std::lock_guard lock(mutex_);
  return counters_[name];
}

void Launch::note_progress() {
  ++epoch_;
  epoch_.notify_all();
}

void Launch::stop() {
  is_stopping_ = true;
  note_progress();
}

void Launch::declare_stuck(uint64_t epoch) {
  const std::lock_guard lock(mutex_);
  if (epoch != epoch_) return;
  stuck_threads_ = stuck_epoch_ == epoch ? stuck_threads_ + 1 : 1;
  stuck_epoch_ = epoch;
  if (stuck_threads_ == threads_) stop();
}

}  // namespace opwright::aicore
