// Finds a tiling with which a call of an Ascend C operator runs on one core, in little memory.
#pragma once

#include "aot/ascendc/sources.h"
#include "engine/library_call.h"
#include "oplib/tiling.h"

namespace opwright::aot {

struct Fit {
  oplib::Tiling tiling;
  size_t workspace_bytes = 0;  // without the system's part
  size_t buffer_bytes = 0;
  opbuild::StandaloneKernel kernel;
  Instructions instructions;
};

// For each parameter of the kernel but the last two, its index in the call's tensors.
std::vector<std::optional<size_t>> parameters_of(const engine::LibraryCall& call);

// Tiles for ever larger buffers, until the kernel gives on made-up inputs what it gives on the
// emulated chip. Throws, with the reason, if it never does.
Fit fit(const toolchain::Compiler& compiler, const opbuild::KernelOrder& order,
        const engine::LibraryCall& call);

}  // namespace opwright::aot
