#include "base/settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace opwright {

std::optional<std::string> text_setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<int> integer_setting(const char* name, int lowest, int highest) {
  const auto text = text_setting(name);
  if (!text) return std::nullopt;
  const char* end = text->data() + text->size();
  int value = 0;
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error == std::errc() && stop == end && value >= lowest && value <= highest) return value;
  std::fprintf(stderr, "opwright: ignoring %s=%s: it takes a whole number from %d to %d\n", name,
               text->c_str(), lowest, highest);
  return std::nullopt;
}

}  // namespace opwright
