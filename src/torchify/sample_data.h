// The files that a project's program reads, and the script that writes them.
#pragma once

#include <optional>
#include <string>

#include "toolchain/files.h"

namespace opwright::torchify {

namespace fs = std::filesystem;

// OPWRIGHT_PYTHON, else python3.
std::string python_program();

// The project's gen_data.py or the like, relative to the folder; empty if it has none.
fs::path data_script(const fs::path& folder);

// What the script writes there, when it runs in a scratch folder; else the project's own file.
std::optional<std::string> sample_file(const fs::path& folder, const std::string& name);

}  // namespace opwright::torchify
