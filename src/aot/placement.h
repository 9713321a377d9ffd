// Which of the configured memories holds each buffer.
#pragma once

#include "aot/config.h"
#include "aot/emit/model.h"

namespace opwright::aot {

struct MemoryUse {
  Memory memory;
  bool has_arena = false;
  size_t arena_bytes = 0;
  size_t constant_bytes = 0;

  size_t bytes() const { return arena_bytes + constant_bytes; }
};

struct Placement {
  Layout layout;
  std::vector<MemoryUse> uses;  // of the memories that the configuration names
};

// Also plans the program. Throws, with the bytes that are lacking, if it does not fit.
Placement place(firmware::Program& program, const Config& config);

// include/<prefix>_arenas.h, if an arena has a section.
Files emit_arena_sections(const Placement& placement);

// A line for each memory that is used.
std::string describe(const Placement& placement);

}  // namespace opwright::aot
