#include "check/source_links.h"

#include <algorithm>
#include <fstream>

#include "base/ascii.h"

namespace opwright::check {
namespace {

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto first = text.begin();
       (first = std::find_if(first, text.end(), ascii::is_in_name)) != text.end();) {
    const auto end = std::find_if_not(first, text.end(), ascii::is_in_name);
    words.emplace_back(first, end);
    first = end;
  }
  return words;
}

// Types and the library's functions start with a capital.
bool may_be_variable(std::string_view word) {
  constexpr std::string_view kKeywords[] = {"auto", "const",  "for",  "if",
                                            "int",  "return", "this", "unsigned"};
  return ascii::is_lower(word[0]) && !word.ends_with("_t") &&
         std::ranges::count(kKeywords, word) == 0;
}

}  // namespace

const std::string& SourceLinks::text_of(const aicore::SourceLine& line) {
  const auto [entry, is_new] = files_.try_emplace(line.file, 1);
  std::vector<std::string>& lines = entry->second;
  if (is_new) {
    std::ifstream file(line.file);
    for (std::string text; std::getline(file, text);)
      lines.push_back(text.substr(0, text.find("//")));
  }
  return lines[line.line < lines.size() ? line.line : 0];
}

bool SourceLinks::leads(const aicore::SourceLine& from, const aicore::SourceLine& to) {
  if (from == to) return true;
  const std::string_view setting = text_of(from);
  const std::vector<std::string_view> used = words_in(text_of(to));
  return std::ranges::any_of(words_in(setting.substr(0, setting.find_first_of("=({"))),
                             [&](std::string_view word) {
                               return may_be_variable(word) && std::ranges::count(used, word) > 0;
                             });
}

}  // namespace opwright::check
