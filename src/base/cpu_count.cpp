#include "base/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <thread>
#include "base/cpu_quota.h"

namespace opwright {

int usable_cpus() {
  cpu_set_t allowed;
  long cpus = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cpus = CPU_COUNT(&allowed);
  cpus = std::min(cpus, cpu_quota().value_or(cpus));
  return static_cast<int>(std::max(cpus, 1L));
}

}  // namespace opwright
