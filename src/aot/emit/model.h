// A planned program as the C of a module.
#pragma once

#include <map>

#include "aot/files.h"
#include "aot/target.h"

namespace opwright::aot {

struct Layout {
  std::string prefix = "aot";
  // One for each arena: an identifier. The first is that of <prefix>_model_init.
  std::vector<std::string> arena_names = {"main"};
  // The linker section of each constant that has one.
  std::map<firmware::BufferId, std::string> sections;
};

// include/<prefix>_model.h and src/<prefix>_{model.c,kernels.h,constants.c,constants.h}. For a step
// that is external it calls <prefix>_<name>_run and _init, which "<prefix>_<name>.h" declares.
Files emit_model(const firmware::Program& program, const Target& target, const Layout& layout);

// The constants that the module stores.
std::vector<firmware::BufferId> used_constants(const firmware::Program& program);

}  // namespace opwright::aot
