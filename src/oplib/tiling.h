#pragma once

#include <vector>

#include "oplib/library.h"

namespace opwright::oplib {

// What a tiling function decided for one call.
struct Tiling {
  const ow_kernel* kernel = nullptr;  // null where the outputs are empty, and nothing is to be done
  uint64_t key = 0;
  uint32_t blocks = 0;
  size_t workspace_bytes = 0;  // zero, or with the system's part
  std::vector<unsigned char> data;
};

// An operator declares no ranks. On the chip, an axis that an input lacks reads as zero, and some
// operators live with that.
enum class MissingAxes { kReadAsZero, kRefusedIfUsed };

// Checks the call, which must have all its outputs. Thread-safe.
Tiling tile(const Operator& op, const ow_call& call, MissingAxes missing_axes);

// What the tiling function asks for while the inputs that it reads have no data.
size_t largest_workspace(const Operator& op, const ow_call& call);

}  // namespace opwright::oplib
