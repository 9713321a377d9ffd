#pragma once

#include <string>

namespace opwright {

// Loads a shared library for good, with its symbols kept to itself. A file that was replaced since
// it was last loaded is loaded again. Gives null if it lacks the symbol. Thread-safe.
void* load_symbol(const std::string& path, const char* symbol);

}  // namespace opwright
