// Writes a function of Thumb-2 assembly as a kernel's text, for Operation::define.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace opwright::aot {

// The function is naked: it saves what it uses and returns by itself. So it has every register,
// whatever the compiler's options. Labels are numbers, as "1:" and "bne 1b".
class Assembly {
 public:
  // One instruction, label or directive. A register list is written "{{r4-r11, lr}}".
  template <typename... Args>
  void operator()(fmt::format_string<Args...> line, Args&&... args) {
    lines_.push_back({fmt::format(line, std::forward<Args>(args)...), false});
  }
  // A comment above the next line.
  void note(std::string text) { lines_.push_back({std::move(text), true}); }
  // Lines so far, without notes.
  size_t size() const;

  // The name starts with ow_. Parameters are declarations, as "const int8_t* input".
  std::string function(std::string_view comment, std::string_view name,
                       const std::vector<std::string>& parameters) const;

 private:
  struct Line {
    std::string text;
    bool is_note;
  };
  std::vector<Line> lines_;
};

}  // namespace opwright::aot
