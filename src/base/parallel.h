#pragma once

#include <cstddef>
#include <functional>

namespace opwright {

// Calls part(index) for each index below `count`, on this thread and on up to `threads` - 1 of the
// shared pool. Blocks, and throws the first exception.
void parallel_for(int threads, size_t count, const std::function<void(size_t)>& part);

}  // namespace opwright
