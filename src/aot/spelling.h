// Names that users type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opwright::aot {

// Of ASCII letters, digits and underscores, with a letter first.
bool is_identifier(std::string_view name);
// Whether it is not empty, and has only ASCII letters, digits and those marks.
bool is_made_of(std::string_view name, std::string_view marks);

// "Did you mean 'x'?" if one is close, else "The <kinds> are: x, y".
std::string suggest(std::string_view given, const std::vector<std::string>& known,
                    std::string_view kinds);

}  // namespace opwright::aot
