#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "toolchain/files.h"

namespace opwright::toolchain {

// The chip's compiler inlines all device code, so two sources may each have their own class
// KernelAdd. A host linker would silently keep one. This gives the object's inline functions and
// data that belong to `device_names` a suffix of their own.
void make_device_symbols_private(const fs::path& object,
                                 const std::set<std::string, std::less<>>& device_names,
                                 uint64_t suffix);

}  // namespace opwright::toolchain
