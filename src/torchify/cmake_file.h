// Reads a project's CMakeLists.txt as commands, and changes as little of its text as it can.
#pragma once

#include <string>
#include <vector>

#include "torchify/source.h"

namespace opwright::torchify {

class CMakeFile {
 public:
  explicit CMakeFile(std::string text);

  const std::string& text() const { return text_; }
  bool has_library(const std::string& name) const;
  // Those that it defines for any target, whatever the configuration.
  Macros macros() const;
  // The target, as the file spells it, that has the source; or the only one; or nothing.
  std::string executable_with(const fs::path& source) const;

  // Both paths are relative. Returns false if the file does not name the source.
  bool move_source(const fs::path& from, const fs::path& to);
  // With the commands that only served them. Returns their names.
  std::vector<std::string> remove_pytorch_targets();
  void append(const std::string& lines);

 private:
  struct Argument {
    std::string value;  // without quotes
    size_t first;
    size_t end;
  };

  struct Command {
    bool mentions(std::initializer_list<std::string_view> parts) const;
    std::string subject() const { return arguments.empty() ? "" : arguments[0].value; }

    std::string name;  // in lower case
    std::vector<Argument> arguments;
    size_t first;
    size_t end;
  };

  void parse();
  void remove(const std::vector<bool>& is_removed);

  std::string text_;
  std::vector<Command> commands_;
};

// As one argument, whatever it holds.
std::string cmake_quoted(const std::string& text);

}  // namespace opwright::torchify
