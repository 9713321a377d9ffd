// Finds a project's source files, and reads them.
#pragma once

#include <vector>

#include "toolchain/compiler_arguments.h"

namespace opwright::toolchain {

bool is_source(const fs::path& path);
// A hidden folder, or one that CMake builds in.
bool holds_no_sources(const fs::path& folder);

// As UTF-8, where the compiler would misread it.
std::string source_text(const fs::path& path);
Language language_of(const fs::path& path);

// At any depth, and sorted.
std::vector<fs::path> find_sources(const fs::path& folder);
std::vector<fs::path> without_included(std::vector<fs::path> paths);

}  // namespace opwright::toolchain
