#pragma once

#include "aot/module_facts.h"

namespace opwright::aot {

// CMakeLists.txt and zephyr/. They build those of `files` that are src/*.c, a plug-in's too.
Files emit_build_files(const ModuleFacts& module, const Files& files);

}  // namespace opwright::aot
