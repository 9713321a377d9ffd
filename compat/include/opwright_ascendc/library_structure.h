// Needs only C++11.
#pragma once

#include <stdint.h>

#define OPWRIGHT_KERNEL_TILING_FIELD(type, name) type name = 0;

// Defines AscendC::tiling::Name, which is also global, from a macro that calls FIELD(type, name)
// for each field. OPWRIGHT_HOST_TILING makes the host's twin from the same macro.
#define OPWRIGHT_KERNEL_TILING(Name, FIELDS) \
  namespace AscendC {                        \
  namespace tiling {                         \
  struct Name {                              \
    FIELDS(OPWRIGHT_KERNEL_TILING_FIELD)     \
  };                                         \
  }                                          \
  }                                          \
  using AscendC::tiling::Name;
