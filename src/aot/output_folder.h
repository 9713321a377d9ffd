// A module on disk. A list in its folder tells the files that we wrote from the user's.
#pragma once

#include <filesystem>

#include "aot/files.h"

namespace opwright::aot {

// Throws if something is there, unless it may be replaced and is empty or a module.
void check_output(const std::filesystem::path& folder, bool may_replace);

// Checks that again. If it throws, the folder is as it was.
void write_output(const std::filesystem::path& folder, const Files& files, bool may_replace);

// Into a folder that nobody else uses.
void write_files(const std::filesystem::path& folder, const Files& files);

}  // namespace opwright::aot
