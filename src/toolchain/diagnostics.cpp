#include "toolchain/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <vector>

namespace opwright::toolchain {
namespace {

// How g++ and clang++ say that a name or a header does not exist.
constexpr std::string_view kComplaints[] = {
    "not declared",   "not been declared", "not a member", "no member",     "undeclared",
    "does not name",  "unknown type",      "no template",  "no type named", "No such file",
    "file not found", "no arguments to",   "poisoned"};

std::string without_colours(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\033') {
      plain += text[i];
      continue;
    }
    i = std::min(text.find_first_of("mK", i), text.size());
  }
  return plain;
}

std::vector<std::string> listed_names(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream lines(list);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word; words >> word;) names.push_back(word);
  }
  return names;
}

// Empty if the message names none.
std::string first_listed(std::string message, const std::vector<std::string>& names) {
  message.resize(std::min(message.size(), message.find("did you mean")));
  std::replace_if(
      message.begin(), message.end(),
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '/' && c != '.'; },
      ' ');
  std::istringstream words(message);
  for (std::string word; words >> word;) {
    for (const std::string_view name : names) {
      if (name.ends_with('*') ? word.starts_with(name.substr(0, name.size() - 1)) : word == name)
        return word;
    }
  }
  return {};
}

}  // namespace

std::optional<std::string> explain_unsupported(std::string_view compiler_errors,
                                               const std::string& unsupported) {
  const std::vector<std::string> names = listed_names(unsupported);
  std::set<std::string> reported;
  std::string text;
  std::istringstream lines(without_colours(compiler_errors));
  for (std::string line; std::getline(lines, line);) {
    const size_t message = line.find("error: ");
    const auto complains = [&](std::string_view words) {
      return line.find(words, message) != std::string::npos;
    };
    if (std::none_of(std::begin(kComplaints), std::end(kComplaints), complains)) continue;
    // clang shows a poisoned name only in the source line that follows.
    if (std::string source; complains("a poisoned identifier") && std::getline(lines, source))
      line += " " + source;
    const std::string name = first_listed(line.substr(message), names);
    if (name.empty() || !reported.insert(name).second) continue;
    text +=
        fmt::format("{}error: opwright does not support {} yet\n", line.substr(0, message), name);
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

bool refuses_valid_form(std::string_view compiler_errors) {
  std::istringstream lines(without_colours(compiler_errors));
  for (std::string line; std::getline(lines, line);) {
    const size_t message = line.find("error: static");
    if (line.find("opwright does not support", message) != std::string::npos ||
        line.find("opwright supports", message) != std::string::npos)
      return true;
  }
  return false;
}

}  // namespace opwright::toolchain
