// Runs other programs. No shell is involved, so arguments stay as they are.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "toolchain/files.h"

namespace opwright::toolchain {

using Command = std::vector<std::string>;

Command operator+(Command first, const Command& second);

struct Outcome {
  int status = 0;  // as a shell gives it
  int signal = 0;
  std::string output;
  std::string errors;
};

// Searches PATH, unless the name has a slash.
std::optional<fs::path> find_program(const std::string& name);

// These block. They throw if the program is missing, and Interrupted if the user stops them.
Outcome run_attached(const Command& command);
Outcome run_captured(const Command& command);

// The same, and throws if it fails.
std::string output_of(const Command& command);

// Calls job(0) to job(count - 1), one on each CPU at a time. A failure starts no more of them, and
// is thrown when the others have ended.
void run_jobs(size_t count, const std::function<void(size_t)>& job);

// Replaces this process.
[[noreturn]] void become(const Command& command);

// Unwinds the stack, so that temporary files go. Catch it in main and raise the signal.
struct Interrupted {
  int signal;
};

// For a POSIX shell.
std::string shell_quoted(const std::string& text);

}  // namespace opwright::toolchain
