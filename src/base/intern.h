#pragma once

#include <cstddef>

namespace opwright {

// A copy of the bytes that is never freed, aligned as a pointer is. Equal bytes share one.
// Thread-safe.
const void* intern(const void* data, size_t bytes);

}  // namespace opwright
