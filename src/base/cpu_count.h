#pragma once

namespace opwright {

// The CPUs that this process may use, under its affinity mask and its container's quota.
int usable_cpus();

}  // namespace opwright
