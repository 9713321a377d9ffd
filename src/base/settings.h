// Settings from the environment. An empty variable counts as unset.
#pragma once

#include <optional>
#include <string>

namespace opwright {

std::optional<std::string> text_setting(const char* name);

// A value that is no whole number within the bounds gets a line on standard error, and is ignored.
std::optional<int> integer_setting(const char* name, int lowest, int highest);

}  // namespace opwright
