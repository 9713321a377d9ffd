#include "base/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace opwright {
namespace {

// Zero where there is no limit, which the files spell "max" or -1.
long quota_in_cpus() {
  long quota = 0;
  long period = 0;
  if (std::ifstream unified("/sys/fs/cgroup/cpu.max"); unified) {
    unified >> quota >> period;
  } else {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

}  // namespace

int usable_cpus() {
  cpu_set_t allowed;
  long cpus = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cpus = CPU_COUNT(&allowed);
  if (const long quota = quota_in_cpus(); quota > 0) cpus = std::min(cpus, quota);
  return static_cast<int>(std::max(cpus, 1L));
}

}  // namespace opwright
