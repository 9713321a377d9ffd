#include "toolchain/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <sstream>
#include <thread>

#include "base/cpu_count.h"
#include "base/error.h"
#include "base/settings.h"
#include "toolchain/signals.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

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
  DeferredSignals signals;
  unwind_if_signalled();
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

  signals.relay_to(child);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_with_errno("wait for " + command[0]);
  }
  unwind_if_signalled();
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
  const DeferredSignals signals;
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
  unwind_if_signalled();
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
