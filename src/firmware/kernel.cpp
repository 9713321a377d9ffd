#include "firmware/kernel.h"

#include <algorithm>
#include <vector>

#include "base/ascii.h"

namespace opwright::firmware {
namespace {

// Words, and single other characters, without the spaces.
std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t word = std::ranges::find_if_not(text, ascii::is_in_name) - text.begin();
    const size_t length = std::max<size_t>(word, 1);
    if (text[0] != ' ') pieces.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return pieces;
}

}  // namespace

std::string spell_kernel(std::string_view expression, std::string_view placeholders,
                         std::initializer_list<std::string_view> types) {
  std::vector<std::string_view> names = pieces_of(placeholders);
  std::erase(names, ",");
  std::string spelt;
  for (const std::string_view piece : pieces_of(expression.substr(1, expression.size() - 2))) {
    const auto found = std::ranges::find(names, piece);
    spelt += found == names.end() ? piece : types.begin()[found - names.begin()];
  }
  return spelt;
}

}  // namespace opwright::firmware
