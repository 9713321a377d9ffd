#pragma once

#include "aot/emit/module_facts.h"

namespace opwright::aot {

// For the C++ of Ascend C kernels, which then needs no library but C's.
inline constexpr const char* kFreestandingFlags =
    "-std=c++17 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-strict-aliasing";

// CMakeLists.txt and zephyr/. They build those of `files` that are src/*.c, a plug-in's too.
Files emit_build_files(const ModuleFacts& module, const Files& files);

}  // namespace opwright::aot
