#include "base/words.h"

#include <fmt/format.h>

namespace opwright {
namespace {

std::string describe_kind(const char* kind, const std::vector<uint32_t>& numbers) {
  if (numbers.empty()) return {};
  std::string text = fmt::format("{} core{}", kind, numbers.size() > 1 ? "s" : "");
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += fmt::format("{} {}", first == 0 ? "" : ",", numbers[first]);
    if (last > first) text += fmt::format("-{}", numbers[last]);
  }
  return text;
}

}  // namespace

std::string counted(uint64_t count, const std::string& one, const std::string& several) {
  if (count == 1) return "1 " + one;
  return fmt::format("{} {}", count, several.empty() ? one + 's' : several);
}

std::string describe_cores(const std::vector<uint32_t>& cubes,
                           const std::vector<uint32_t>& vectors) {
  return describe_kind("cube", cubes) + (cubes.empty() || vectors.empty() ? "" : " and ") +
         describe_kind("vector", vectors);
}

}  // namespace opwright
