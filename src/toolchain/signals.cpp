#include "toolchain/signals.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

#include "base/spin.h"
#include "toolchain/process.h"

namespace opwright::toolchain {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
// One that comes sooner is the same request, relayed by a parent.
constexpr std::chrono::seconds kUntilSecondRequest{1};

std::array<std::atomic<pid_t>, kMaxChildren> running_children;  // zero in a free place
std::atomic<int> received_signal = 0;
std::atomic<Clock::time_point> received_at;

std::mutex mutex;
int deferrals = 0;
std::array<struct sigaction, kSignals.size()> previous_actions;

void restore_actions() {
  for (size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous_actions[i], nullptr);
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (received_signal == 0) received_at = Clock::now();
  received_signal = signal;
  bool has_child = false;
  for (const pid_t child : running_children) {
    has_child |= child > 0;
    // What the terminal sends has reached the children already.
    if (child > 0 && info->si_code != SI_KERNEL) kill(child, signal);
  }
  if (has_child || Clock::now() - received_at.load() < kUntilSecondRequest) return;
  restore_actions();
  raise(signal);
}

}  // namespace

void defer_signals() {
  const std::lock_guard lock(mutex);
  if (deferrals++ > 0) return;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = &on_signal;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_actions[i]);
    if (previous_actions[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
  }
}

void resume_signals() {
  const std::lock_guard lock(mutex);
  if (--deferrals > 0) return;
  restore_actions();
  if (const int signal = received_signal.exchange(0)) raise(signal);
}

DeferredSignals::DeferredSignals() { defer_signals(); }

DeferredSignals::~DeferredSignals() {
  if (place_ != nullptr) *place_ = 0;
  resume_signals();
}

void DeferredSignals::relay_to(pid_t child) {
  const std::lock_guard lock(mutex);
  auto* const place = std::find(running_children.begin(), running_children.end(), 0);
  if (place != running_children.end()) *(place_ = place) = child;
  // It may have come before the child was there.
  if (const int signal = received_signal) kill(child, signal);
}

void unwind_if_signalled() {
  if (const int signal = received_signal) throw Interrupted{signal};
}

}  // namespace opwright::toolchain
