// Finds a tiling with which a call of an Ascend C operator runs on one core, in little memory.
#pragma once

#include <tuple>

#include "aot/ascendc/probe.h"
#include "engine/library_call.h"
#include "oplib/tiling.h"

namespace opwright::aot {

struct Fit {
  oplib::Tiling tiling;
  size_t workspace_bytes = 0;  // without the system's part
  size_t buffer_bytes = 0;
  opbuild::StandaloneKernel kernel;
  Instructions instructions;
  TilingSizes tiling_sizes;
};

// For each parameter of the kernel but the last two, its index in the call's tensors.
std::vector<std::optional<size_t>> parameters_of(const engine::LibraryCall& call);

class Fitter {
 public:
  // It must outlive this.
  explicit Fitter(const toolchain::Compiler& compiler) : compiler_(compiler) {}

  // Tiles for ever larger buffers, until the kernel gives on made-up inputs what it gives on the
  // emulated chip. Throws, with the reason, if it never does.
  Fit fit(const opbuild::KernelOrder& order, const engine::LibraryCall& call);

 private:
  struct ProbedKernel {
    opbuild::StandaloneKernel kernel;
    Probe probe;
  };

  const ProbedKernel& probed(const opbuild::KernelOrder& order, const engine::LibraryCall& call,
                             uint64_t key);

  const toolchain::Compiler& compiler_;
  // By the operator's name, the index of its signature and the tiling key.
  std::map<std::tuple<std::string, size_t, uint64_t>, ProbedKernel> kernels_;
};

}  // namespace opwright::aot
