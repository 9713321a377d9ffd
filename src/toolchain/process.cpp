#include "toolchain/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <sstream>
#include <thread>

#include "base/cpu_count.h"
#include "base/error.h"
#include "base/settings.h"

namespace opwright::toolchain {
namespace {

constexpr size_t kMaxChildren = 64;
constexpr std::array kRelayedSignals = {SIGINT, SIGTERM, SIGHUP};

std::array<std::atomic<pid_t>, kMaxChildren> running_children;  // zero in a free place
std::atomic<int> received_signal = 0;

// While any child runs, a request to end goes to them all, and is noted for afterwards.
class SignalRelay {
 public:
  SignalRelay() {
    const std::lock_guard lock(mutex_);
    if (relays_++ > 0) return;
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
      received_signal = signal;
      // What the terminal sends has reached the children already.
      for (const pid_t child : running_children) {
        if (child > 0 && info->si_code != SI_KERNEL) kill(child, signal);
      }
    };
    for (size_t i = 0; i < kRelayedSignals.size(); ++i) {
      sigaction(kRelayedSignals[i], nullptr, &previous_[i]);
      if (previous_[i].sa_handler != SIG_IGN) sigaction(kRelayedSignals[i], &action, nullptr);
    }
  }

  ~SignalRelay() {
    const std::lock_guard lock(mutex_);
    if (place_ != nullptr) *place_ = 0;
    if (--relays_ > 0) return;
    for (size_t i = 0; i < kRelayedSignals.size(); ++i)
      sigaction(kRelayedSignals[i], &previous_[i], nullptr);
  }

  void relay_to(pid_t child) {
    const std::lock_guard lock(mutex_);
    auto* const place = std::find(running_children.begin(), running_children.end(), 0);
    if (place != running_children.end()) *(place_ = place) = child;
  }

 private:
  static inline std::mutex mutex_;
  static inline int relays_ = 0;
  static inline std::array<struct sigaction, kRelayedSignals.size()> previous_{};
  std::atomic<pid_t>* place_ = nullptr;
};

// A file in memory, which unlike a pipe never blocks its writer.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("opwright", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_with_errno("capture a program's output");
  }
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string text() const {
    std::string result(lseek(descriptor_, 0, SEEK_END), '\0');
    if (pread(descriptor_, result.data(), result.size(), 0) < 0)
      fail_with_errno("read a program's output");
    return result;
  }

 private:
  int descriptor_;
};

std::vector<char*> as_argv(const Command& command) {
  std::vector<char*> argv;
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  return argv;
}

[[noreturn]] void fail_to_start(const std::string& program, int code) {
  fail(OW_INVALID_ARGUMENT, "cannot run {}: {}", program,
       code == ENOENT ? "there is no such program" : std::generic_category().message(code));
}

Outcome spawn_and_wait(const Command& command, const Capture* output, const Capture* errors) {
  if (received_signal != 0) throw Interrupted{received_signal};
  SignalRelay relay;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output != nullptr)
    posix_spawn_file_actions_adddup2(&actions, output->descriptor(), STDOUT_FILENO);
  if (errors != nullptr)
    posix_spawn_file_actions_adddup2(&actions, errors->descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int code =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, as_argv(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) fail_to_start(command[0], code);

  relay.relay_to(child);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_with_errno("wait for " + command[0]);
  }
  if (received_signal != 0) throw Interrupted{received_signal};
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

}  // namespace

Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto is_program = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    return is_program(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  }
  std::istringstream folders(text_setting("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_program(fs::path(folder) / name)) return fs::absolute(fs::path(folder) / name);
  }
  return std::nullopt;
}

Outcome run_attached(const Command& command) { return spawn_and_wait(command, nullptr, nullptr); }

Outcome run_captured(const Command& command) {
  const Capture output;
  const Capture errors;
  Outcome outcome = spawn_and_wait(command, &output, &errors);
  outcome.output = output.text();
  outcome.errors = errors.text();
  return outcome;
}

std::string output_of(const Command& command) {
  Outcome outcome = run_captured(command);
  if (outcome.status != 0) fail(OW_SYSTEM_ERROR, "{} failed: {}", command[0], outcome.errors);
  return std::move(outcome.output);
}

void run_jobs(size_t count, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    const size_t width = std::min({count, static_cast<size_t>(usable_cpus()), kMaxChildren});
    std::vector<std::jthread> threads;
    for (size_t i = 1; i < width; ++i) threads.emplace_back(work);
    work();
  }
  if (received_signal != 0) throw Interrupted{received_signal};
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void become(const Command& command) {
  execvp(command[0].c_str(), as_argv(command).data());
  fail_to_start(command[0], errno);
}

std::string shell_quoted(const std::string& text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

}  // namespace opwright::toolchain
