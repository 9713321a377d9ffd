// Tries a kernel on the host, from the very sources that a module would carry. That shows which
// instructions it calls, how much of UB it takes, and whether it still gives the right values.
#pragma once

#include "aot/ascendc/sources.h"

namespace opwright::aot {

// What a parameter of the kernel points to.
struct Region {
  std::string bytes;  // none for a null pointer
  bool is_writable = false;
  std::optional<size_t> updated;  // the earlier one that is the same memory
};

class Probe {
 public:
  // Builds it, or finds it in the cache. Throws, with the reason, if firmware cannot have it.
  Probe(const toolchain::Compiler& compiler, const opbuild::StandaloneKernel& kernel, uint64_t key);

  const Instructions& instructions() const { return instructions_; }
  const TilingSizes& tiling_sizes() const { return tiling_sizes_; }
  // Changes the regions, and returns the bytes of UB that were used. Throws if the kernel fails.
  size_t run(uint32_t blocks, std::vector<Region>& regions) const;

 private:
  std::filesystem::path folder_;
  Instructions instructions_;
  TilingSizes tiling_sizes_;
};

}  // namespace opwright::aot
