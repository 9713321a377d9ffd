#include "api/interruptible.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "api/boundary.h"
#include "base/interruption.h"
#include "device/device.h"
#include "opwright/framework.h"

namespace opwright::api {
namespace {

std::atomic<int (*)()> ask_if_wanted = nullptr;
std::atomic<sighandler_t> hosts_handler = nullptr;
std::atomic<bool> is_waiting = false;
bool is_wanted = false;
uint64_t looks_without_change = 0;
Clock::time_point last_look;

// The system call would slow small operators, so a tight loop makes it only now and then.
bool can_skip_look() {
  constexpr uint64_t kSettled = 100;
  constexpr std::chrono::microseconds kBetweenLooks{100};
  const Clock::time_point now = Clock::now();
  if (looks_without_change >= kSettled && now - last_look < kBetweenLooks) return true;
  last_look = now;
  return false;
}

void on_interrupt(int signal) {
  if (is_waiting) Interruption::request();
  hosts_handler.load()(signal);
}

// An interpreter has one handler, which it installs anew whenever a script changes what that calls.
// Only that one is wrapped: another may well call ours.
bool listen() {
  if (can_skip_look()) return is_wanted;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  const sighandler_t handler = action.sa_handler;
  looks_without_change = handler == &on_interrupt ? looks_without_change + 1 : 0;
  if (handler == &on_interrupt) return is_wanted;
  if (handler == SIG_DFL || handler == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0) return false;
  if (hosts_handler != nullptr && handler != hosts_handler) return false;
  is_wanted = ask_if_wanted.load()() != 0;
  hosts_handler = handler;
  action.sa_handler = &on_interrupt;
  sigaction(SIGINT, &action, nullptr);
  return is_wanted;
}

bool is_main_thread() {
  thread_local const bool is_main = syscall(SYS_gettid) == getpid();
  return is_main;
}

}  // namespace

Interruptible::Interruptible() {
  if (ask_if_wanted == nullptr || !is_main_thread() || is_waiting) return;
  is_listening_ = listen();
  if (!is_listening_) return;
  // A handler on another thread may have come too late for the last call.
  Interruption::withdraw();
  is_waiting = true;
}

Interruptible::~Interruptible() {
  if (!is_listening_) return;
  is_waiting = false;
  if (Interruption::is_due()) guarded([] { device::Device::instance().settle(); });
  Interruption::withdraw();
}

}  // namespace opwright::api

void ow_stop_on_interrupt(int (*is_wanted)()) { opwright::api::ask_if_wanted = is_wanted; }
