#include "aicore/traps.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <ctime>

#include "aicore/core.h"
#include "aicore/launch.h"
#include "base/interruption.h"
#include "base/settings.h"

namespace opwright::aicore {
namespace {

// Ignored by default, and debuggers pass it on in silence.
constexpr int kTickSignal = SIGURG;
constexpr int kTicksPerSecond = 4;
// Nearly all arithmetic is inexact, and clearing a flag is slow.
constexpr int kTellingFlags = FE_ALL_EXCEPT & ~FE_INEXACT;
constexpr size_t kSignalStackBytes = size_t{256} * 1024;

struct sigaction previous_actions[NSIG];

struct HostTrap {
  sigjmp_buf way_out;
  const void* volatile address;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local HostTrap* host_trap = nullptr;

// The timer counts its thread's CPU time, so a pause in a debugger is no stall, and an idle process
// gets no ticks.
class ThreadWatch {
 public:
  ThreadWatch() {
    stack_t current{};
    sigaltstack(nullptr, &current);
    if ((current.ss_flags & SS_DISABLE) != 0) {
      const stack_t ours{
          .ss_sp = signal_stack_.data(), .ss_flags = 0, .ss_size = signal_stack_.size()};
      sigaltstack(&ours, nullptr);
    }
    create_timer();
    current_ = this;
  }

  // A child inherits no timers.
  static void renew_after_fork() {
    if (current_ != nullptr) current_->create_timer();
  }

  ~ThreadWatch() {
    current_ = nullptr;
    if (has_timer_) timer_delete(timer_);
    stack_t current{};
    sigaltstack(nullptr, &current);
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (current.ss_sp == signal_stack_.data()) sigaltstack(&none, nullptr);
  }

  static ThreadWatch* current() { return current_; }

  // The timer stays armed between launches, which saves two system calls on each.
  void set_active(bool is_active) {
    is_active_ = is_active;
    if (is_active && !is_armed_) arm();
  }

  void tick() {
    is_armed_ = false;
    if (is_active_) arm();
    Core* core = Core::current();
    if (core == nullptr || core->state() != Core::State::kRunning) return;
    const bool has_moved = core != core_ || core->activity() != activity_;
    stalled_ticks_ = has_moved ? 0 : stalled_ticks_ + 1;
    core_ = core;
    activity_ = core->activity();
    if (stalled_ticks_ > 0 && core->launch().is_stopping()) core->stop();
    if (stalled_ticks_ > 0 && Interruption::is_due()) core->stop_for_signal(SIGINT, nullptr);
    if (patience_seconds_ > 0 && stalled_ticks_ / kTicksPerSecond >= patience_seconds_)
      core->stop_for_signal(kTickSignal, nullptr);
  }

 private:
  void create_timer() {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = kTickSignal;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    is_armed_ = false;
  }

  void arm() {
    const itimerspec once{.it_interval = {}, .it_value = {0, 1'000'000'000 / kTicksPerSecond}};
    is_armed_ = true;
    if (has_timer_) timer_settime(timer_, 0, &once, nullptr);
  }

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local ThreadWatch* current_ =
      nullptr;

  Pages signal_stack_{kSignalStackBytes};
  const int patience_seconds_ = watchdog_seconds();
  timer_t timer_{};
  bool has_timer_ = false;
  std::atomic<bool> is_active_ = false;
  std::atomic<bool> is_armed_ = false;
  const Core* core_ = nullptr;
  uint64_t activity_ = 0;
  int stalled_ticks_ = 0;
};

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& previous = previous_actions[signal];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    if (signal == kTickSignal) return;
    sigaction(signal, &previous, nullptr);
    // A real fault happens again on return, with its own address for the core dump.
    if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

void on_signal(int signal, siginfo_t* info, void* context) {
  ThreadWatch* watch = ThreadWatch::current();
  if (signal != kTickSignal && Core::current() != nullptr && info->si_code > 0) {
    Core::current()->stop_for_signal(signal, info->si_addr);
  }
  if (signal != kTickSignal && host_trap != nullptr && info->si_code > 0) {
    host_trap->address = info->si_addr;
    siglongjmp(host_trap->way_out, signal);
  }
  if (watch != nullptr && info->si_code == SI_TIMER && info->si_value.sival_ptr == watch) {
    watch->tick();
  } else {
    pass_on(signal, info, context);
  }
}

bool install_handlers() {
  struct sigaction action {};
  action.sa_sigaction = &on_signal;
  // The handler may never return, so it must not leave its signal blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, kTickSignal}) {
    sigaction(signal, &action, &previous_actions[signal]);
  }
  pthread_atfork(nullptr, nullptr, &ThreadWatch::renew_after_fork);
  return true;
}

void install_handlers_once() {
  [[maybe_unused]] static const bool is_installed = install_handlers();
}

}  // namespace

std::string run_trapped(const std::function<void()>& function) {
  install_handlers_once();
  HostTrap trap;
  if (const int signal = sigsetjmp(trap.way_out, 0); signal != 0) {
    host_trap = nullptr;
    return describe_trap(signal, trap.address);
  }
  host_trap = &trap;
  function();
  host_trap = nullptr;
  return {};
}

int watchdog_seconds() {
  static const int seconds = integer_setting("OPWRIGHT_WATCHDOG_SECONDS", 0, 1'000'000).value_or(5);
  return seconds;
}

// The mode and the flags are kept apart, since fegetenv and fesetenv take a quarter of the time of
// a small launch on x86.
TrapScope::TrapScope() : callers_flags_(std::fetestexcept(kTellingFlags)) {
  install_handlers_once();
  thread_local ThreadWatch watch;
  watch.set_active(true);
  fegetmode(&callers_mode_);
  fesetmode(FE_DFL_MODE);
}

TrapScope::~TrapScope() {
  if (const int raised = std::fetestexcept(kTellingFlags) & ~callers_flags_)
    std::feclearexcept(raised);
  fesetmode(&callers_mode_);
  ThreadWatch::current()->set_active(false);
}

ow_hazard hazard_of_trap(int signal) {
  if (signal == kTickSignal) return OW_HAZARD_DEADLOCK;
  return signal == SIGSEGV || signal == SIGBUS ? OW_HAZARD_OUT_OF_BOUNDS : OW_NO_HAZARD;
}

std::string describe_trap(int signal, const void* address) {
  if (signal == SIGSEGV || signal == SIGBUS)
    return fmt::format("invalid access to address {}", address);
  if (signal == SIGINT) return Interruption::kCause;
  if (signal == SIGFPE) return "integer division by zero";
  if (signal != kTickSignal) return "the code trapped, or ran off the end of a function";
  return fmt::format(
      "the watchdog saw no instruction for {} s. A loop that waits for another core must call "
      "DataCacheCleanAndInvalid; for a long scalar loop, raise OPWRIGHT_WATCHDOG_SECONDS",
      watchdog_seconds());
}

}  // namespace opwright::aicore
