#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace opwright::aicore {

struct SourceLine {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Of opwright, of PyTorch, or of the standard library.
bool is_library_header(std::string_view file);

struct CodePlace {
  bool is_described = false;            // by debugging information
  std::optional<SourceLine> user_line;  // the innermost, with inlined calls undone
};

// Thread-safe. It passes over the host function of `kernel`, which has the kernel's own lines.
CodePlace place_of(uintptr_t address, std::string_view kernel = {});

// From now on, this thread's stacks end in that line of a script.
void note_script_line(const char* file, uint32_t line);

class CallStack {
 public:
  // Safe in a signal handler.
  void capture();
  void clear() { depth_ = 0; }

  std::span<const uintptr_t> addresses() const { return {addresses_.data(), depth_}; }

  // Of the innermost frame of the user's code.
  std::optional<SourceLine> user_line(std::string_view kernel = {}) const;
  // " at FILE:LINE", or nothing if that is unknown.
  std::string user_location() const;

 private:
  std::array<uintptr_t, 40> addresses_{};
  size_t depth_ = 0;
  const SourceLine* script_line_ = nullptr;
};

}  // namespace opwright::aicore
