// A report for people.
#pragma once

#include <functional>
#include <string>

#include "report/finding.h"

namespace opwright::report {

// Gives a source file as UTF-8, or nothing.
using SourceReader = std::function<std::string(const std::string& path)>;

// Relative, if it is below the current folder.
std::string shown_path(const std::string& path);

// As a compiler's diagnostic.
std::string describe(const Finding& finding, const SourceReader& read_source);
std::string describe(const KernelSummary& kernel);

}  // namespace opwright::report
