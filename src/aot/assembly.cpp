#include "aot/assembly.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace opwright::aot {

size_t Assembly::size() const { return std::ranges::count(lines_, false, &Line::is_note); }

std::string Assembly::function(std::string_view comment, std::string_view name,
                               const std::vector<std::string>& parameters) const {
  // C99 promises strings of 4095 characters, so a long function takes several statements.
  constexpr size_t kLongestString = 4000;
  std::string text = fmt::format(
      "// {}\n__attribute__((naked)) inline void {}(\n"
      "    {} __attribute__((unused))) {{\n  __asm__(",
      comment, name, fmt::join(parameters, " __attribute__((unused)),\n    "));
  size_t length = 0;
  for (const Line& line : lines_) {
    if (line.is_note) {
      text += fmt::format("\n      // {}", line.text);
      continue;
    }
    length += line.text.size() + 1;
    // A statement cannot end in a note's line.
    if (length > kLongestString && text.ends_with('"')) {
      text += ");\n  __asm__(";
      length = line.text.size() + 1;
    }
    text += fmt::format("\n      \"{}\\n\"", line.text);
  }
  return text + ");\n}\n";
}

}  // namespace opwright::aot
