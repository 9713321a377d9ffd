#include "torchify/cmake_file.h"

#include <algorithm>
#include <cctype>

#include "toolchain/text.h"

namespace opwright::torchify {
namespace {

using toolchain::is_one_of;

size_t after_comment(const std::string& text, size_t hash) {
  const size_t end =
      text.compare(hash, 3, "#[[") == 0 ? text.find("]]", hash) : text.find('\n', hash);
  return end == std::string::npos ? text.size() : end + (text[end] == ']' ? 2 : 1);
}

size_t after_argument(const std::string& text, size_t at) {
  bool is_quoted = false;
  for (; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted &&
               std::string_view(" \t\r\n()#").find(text[at]) != std::string_view::npos) {
      break;
    }
  }
  return std::min(at, text.size());
}

// Whether the name, which may hold a wildcard or a variable, can stand for the file.
bool may_name(const std::string& name, const fs::path& file) {
  const bool is_open = name.find_first_of("*$") != std::string::npos;
  return name == file.filename() || (is_open && name.ends_with(file.extension().string()));
}

}  // namespace

bool CMakeFile::Command::mentions(std::initializer_list<std::string_view> parts) const {
  return std::ranges::any_of(
      arguments, [&](const Argument& argument) { return name_has(argument.value, parts); });
}

CMakeFile::CMakeFile(std::string text) : text_(std::move(text)) { parse(); }

void CMakeFile::parse() {
  commands_.clear();
  int depth = 0;
  for (size_t at = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text_.size();) {
    const size_t end = after_argument(text_, at);
    if (text_[at] == '#') {
      at = after_comment(text_, at);
    } else if (end == at) {
      depth += (text_[at] == '(' ? 1 : 0) - (text_[at] == ')' ? 1 : 0);
      if (text_[at++] == ')' && !commands_.empty()) commands_.back().end = at;
    } else {
      std::string word = text_.substr(at, end - at);
      if (depth > 0 && !commands_.empty()) {
        const size_t quotes = word.size() > 1 && word[0] == '"' && word.back() == '"' ? 1 : 0;
        commands_.back().arguments.push_back(
            {word.substr(quotes, word.size() - 2 * quotes), at, end});
      } else {
        for (char& letter : word)
          letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        commands_.push_back({word, {}, at, end});
      }
      at = end;
    }
  }
}

bool CMakeFile::has_library(const std::string& name) const {
  return std::ranges::any_of(commands_, [&](const Command& command) {
    return command.name == "add_library" && command.subject() == name;
  });
}

Macros CMakeFile::macros() const {
  Macros macros;
  int conditions = 0;
  for (const Command& command : commands_) {
    conditions += (command.name == "if" ? 1 : 0) - (command.name == "endif" ? 1 : 0);
    if (conditions > 0 || !name_has(command.name, {"definitions", "compile_options"})) continue;
    for (const Argument& argument : command.arguments) {
      const bool has_flag = argument.value.starts_with("-D");
      const Code definition(argument.value.substr(has_flag ? 2 : 0));
      if ((has_flag || command.name.ends_with("definitions")) && definition[0].is_name() &&
          definition[1].is_any({"", "="}))
        macros[definition[0].text] = definition.size() == 1 ? Code("1") : definition.part(2);
    }
  }
  return macros;
}

std::string CMakeFile::executable_with(const fs::path& source) const {
  Names all;
  for (const Command& command : commands_) {
    if (command.name != "add_executable") continue;
    const auto is_source = [&](const Argument& argument) {
      return fs::path(argument.value).filename() == source.filename();
    };
    if (std::ranges::any_of(command.arguments, is_source)) return command.subject();
    all.insert(command.subject());
  }
  return all.size() == 1 ? *all.begin() : "";
}

bool CMakeFile::move_source(const fs::path& from, const fs::path& to) {
  std::vector<Argument> exact;
  std::vector<Argument> open;
  for (const Command& command : commands_) {
    for (const Argument& argument : command.arguments) {
      const std::string name = fs::path(argument.value).filename().string();
      if (command.name != "message" && may_name(name, from))
        (name == from.filename() ? exact : open).push_back(argument);
    }
  }
  const std::vector<Argument>& found = exact.empty() ? open : exact;
  for (size_t i = found.size(); i-- > 0;) {
    const std::string& old = found[i].value;
    std::string path = to.string();
    if (old.starts_with("${") && old.find('/') != std::string::npos)
      path.insert(0, "${CMAKE_CURRENT_SOURCE_DIR}/");
    text_.replace(found[i].first, found[i].end - found[i].first,
                  path.starts_with('$') ? '"' + path + '"' : path);
  }
  const bool has_moved = !found.empty();
  parse();
  return has_moved;
}

std::vector<std::string> CMakeFile::remove_pytorch_targets() {
  std::vector<std::string> targets;
  for (const Command& library : commands_) {
    const auto ties_to_pytorch = [&](const Command& command) {
      return command.subject() == library.subject() &&
             is_one_of(command.name, {"target_link_libraries", "target_include_directories",
                                      "target_link_directories"}) &&
             std::any_of(
                 command.arguments.begin() + 1, command.arguments.end(),
                 [](const Argument& argument) { return name_has(argument.value, {"torch"}); });
    };
    if (is_one_of(library.name, {"add_library", "pybind11_add_module"}) &&
        !library.arguments.empty() && std::ranges::any_of(commands_, ties_to_pytorch))
      targets.push_back(library.subject());
  }
  if (targets.empty()) return targets;

  std::vector<bool> is_removed;
  std::vector<std::string> variables;
  for (const Command& command : commands_) {
    const auto is_target = [&](const std::string& name) {
      return std::ranges::count(targets, name) > 0;
    };
    const bool is_search = is_one_of(command.name, {"execute_process", "find_package"}) &&
                           command.mentions({"torch", "pybind", "python3-config"});
    const bool uses_search =
        is_one_of(command.name, {"message", "string", "list", "set", "include_directories",
                                 "link_directories"}) &&
        std::ranges::any_of(variables, [&](const std::string& use) {
          return text_.substr(command.first, command.end - command.first).find(use) !=
                 std::string::npos;
        });
    const bool is_about_target =
        name_has(command.name, {"target", "add_"}) && is_target(command.subject());
    const bool names_target = command.arguments.size() > 1 &&
                              is_one_of(command.subject(), {"TARGET", "TARGETS"}) &&
                              command.name != "if" && is_target(command.arguments[1].value);
    is_removed.push_back(is_search || uses_search || is_about_target || names_target);
    for (size_t i = 1; is_search && i < command.arguments.size(); ++i) {
      if (command.arguments[i - 1].value == "OUTPUT_VARIABLE")
        variables.push_back("${" + command.arguments[i].value + "}");
    }
  }
  remove(is_removed);
  return targets;
}

void CMakeFile::remove(const std::vector<bool>& is_removed) {
  for (size_t i = commands_.size(); i-- > 0;) {
    if (!is_removed[i]) continue;
    const size_t end = std::min(text_.find_first_not_of(" \t\r\n", commands_[i].end), text_.size());
    text_.erase(commands_[i].first, end - commands_[i].first);
  }
  parse();
}

void CMakeFile::append(const std::string& lines) {
  const std::string newline = text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  text_ += (text_.ends_with('\n') ? "" : newline) + toolchain::replace_all(lines, "\n", newline);
  parse();
}

std::string cmake_quoted(const std::string& text) {
  using toolchain::replace_all;
  if (text.find_first_of(" \t\"\\$;#()") == std::string::npos) return text;
  return replace_all(replace_all(toolchain::double_quoted(text), "$", "\\$"), ";", "\\;");
}

}  // namespace opwright::torchify
