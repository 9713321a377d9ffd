#pragma once

#include <optional>
#include <string>

namespace opwright {

// The CPUs, rounded up, that this process's control groups of either version allow it. `root` goes
// before the paths in /proc and /sys.
std::optional<long> cpu_quota(const std::string& root = "");

}  // namespace opwright
