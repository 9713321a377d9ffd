#include "toolchain/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <sstream>

#include "base/error.h"
#include "base/settings.h"

namespace opwright::toolchain {
namespace {

std::atomic<pid_t> running_child = 0;
std::atomic<int> received_signal = 0;

// While a child runs, a request to end goes to it, and is noted for afterwards.
class SignalRelay {
 public:
  SignalRelay() {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
      received_signal = signal;
      // What the terminal sends has reached the child already.
      if (running_child > 0 && info->si_code != SI_KERNEL) kill(running_child, signal);
    };
    for (size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], nullptr, &previous_[i]);
      if (previous_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
    }
  }

  ~SignalRelay() {
    running_child = 0;
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> previous_{};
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
  const SignalRelay relay;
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

  running_child = child;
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

void become(const Command& command) {
  execvp(command[0].c_str(), as_argv(command).data());
  fail_to_start(command[0], errno);
}

std::string shell_quoted(const std::string& text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

}  // namespace opwright::toolchain
