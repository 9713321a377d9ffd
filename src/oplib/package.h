// The folders that projects' installers write.
#pragma once

#include <string>
#include <vector>

namespace opwright::oplib {

// The files that make a library of the operator, or of all if the name is empty. None if there is
// no kernel.
std::vector<std::string> files_in_package(const std::string& folder, const std::string& name);

}  // namespace opwright::oplib
