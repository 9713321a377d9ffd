// The cores of a kernel that has no task type. Needs only C++11.
#pragma once

#include "opwright/runtime.h"

namespace opwright {

constexpr bool starts_with(const char* text, const char* lower_case) {
  return *lower_case == '\0' ||
         ((*text | ' ') == *lower_case && starts_with(text + 1, lower_case + 1));
}

// The 310 series and the first 910 have both units in each core, as a core that is alone in its
// block has here.
constexpr bool has_one_kind_of_core(const char* soc) {
  return starts_with(soc, "ascend310") ||
         (starts_with(soc, "ascend910") && soc[9] != '_' && (soc[9] | ' ') != 'b');
}

static constexpr ow_block_shape inferred_shape(ow_block_shape on_two_kinds) {
#ifdef OPWRIGHT_BUILT_FOR
  return has_one_kind_of_core(OPWRIGHT_BUILT_FOR) ? OW_BLOCK_VECTOR : on_two_kinds;
#else
  return on_two_kinds;
#endif
}

// In the run mode cpu nothing reads the source, so the program's kernels say together, as they
// load, whether they have work for cube cores.
__attribute__((visibility("default"))) inline bool& program_has_cube_work() {
  static bool has_work = false;
  return has_work;
}

}  // namespace opwright
