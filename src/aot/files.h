#pragma once

#include <map>
#include <string>

namespace opwright::aot {

// Their contents, by their paths within the module.
using Files = std::map<std::string, std::string>;

}  // namespace opwright::aot
