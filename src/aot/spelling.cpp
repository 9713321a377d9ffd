#include "aot/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/ascii.h"

namespace opwright::aot {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t k = 0; k < b.size(); ++k) {
      const size_t replaced = diagonal + (letter == b[k] ? 0 : 1);
      diagonal = row[k + 1];
      row[k + 1] = std::min({replaced, row[k] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_identifier(std::string_view name) {
  return is_made_of(name, "_") && (ascii::is_lower(name[0]) || ascii::is_upper(name[0]));
}

bool is_made_of(std::string_view name, std::string_view marks) {
  return !name.empty() && std::ranges::all_of(name, [&](char c) {
    return ascii::is_alphanumeric(c) || marks.find(c) != std::string_view::npos;
  });
}

std::string suggest(std::string_view given, const std::vector<std::string>& known,
                    std::string_view kinds) {
  if (known.empty()) return fmt::format("There are no {}", kinds);
  const std::string typed = ascii::lower_case(given);
  const auto distance = [&](const std::string& name) {
    const size_t edits = edit_distance(typed, ascii::lower_case(name));
    return typed.find(name) == std::string::npos ? edits : std::min<size_t>(edits, 2);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::min(1 + (nearest.size() + 2) / 4, nearest.size() - 1))
    return fmt::format("Did you mean '{}'?", nearest);
  return fmt::format("The {} are: {}", kinds, fmt::join(known, ", "));
}

}  // namespace opwright::aot
