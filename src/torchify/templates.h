#pragma once

#include <map>
#include <string>

namespace opwright::torchify {

using Values = std::map<std::string, std::string>;

// The file `name`.in of compat/templates/torchify, with each @KEY@ replaced by its value.
std::string filled_template(const std::string& name, const Values& values);

}  // namespace opwright::torchify
