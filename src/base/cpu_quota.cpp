#include "base/cpu_quota.h"

#include <fstream>
#include <sstream>

namespace opwright {
namespace {

bool lists_cpu(const std::string& names) {
  return (',' + names + ',').find(",cpu,") != std::string::npos;
}

// Without a slash at its end. The lines are ID:CONTROLLERS:PATH, with no controllers in version 2.
std::optional<std::string> own_group(const std::string& root, bool is_unified) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(file, id, ':') && std::getline(file, names, ':') && std::getline(file, path);) {
    if (is_unified ? names.empty() : lists_cpu(names)) return path == "/" ? "" : path;
  }
  return std::nullopt;
}

// The files spell no limit "max" or -1.
std::optional<long> quota_in(const std::string& folder, bool is_unified) {
  long quota = 0;
  long period = 0;
  if (is_unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota - 1) / period + 1;
}

}  // namespace

std::optional<long> cpu_quota(const std::string& root) {
  std::optional<long> least;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  // ID PARENT DEVICE TOP FOLDER OPTIONS... - TYPE SOURCE OPTIONS
  for (std::string line; std::getline(mounts, line);) {
    const size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string unused;
    std::string top;
    std::string folder;
    std::string type;
    std::string options;
    std::istringstream(line) >> unused >> unused >> unused >> top >> folder;
    std::istringstream(line.substr(dash)) >> unused >> type >> unused >> options;
    const bool is_unified = type == "cgroup2";
    if (!is_unified && !lists_cpu(options)) continue;

    // A container mounts its own group, which the process may know by the host's name for it.
    if (top == "/") top.clear();
    std::string group = own_group(root, is_unified).value_or("");
    const bool is_below = (group + '/').starts_with(top + '/');
    group.erase(0, is_below ? top.size() : group.size());
    // A limit holds for all the groups below it.
    for (folder.insert(0, root);; group.resize(group.rfind('/'))) {
      const std::optional<long> quota = quota_in(folder + group, is_unified);
      if (quota && (!least || *quota < *least)) least = quota;
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace opwright
