// The PyTorch bridge is compiled for each release of PyTorch, so that opwright is tied to none.
#pragma once

#include "toolchain/compiler.h"

namespace opwright::toolchain {

struct TorchPackage {
  fs::path folder;
  std::string version;
  bool has_cxx11_abi;
};

// The library's path in the cache. Processes that ask together wait for one build.
fs::path build_torch_bridge(const Installation& installation, const TorchPackage& torch);

// Whether one of the folders after -I or -isystem has a PyTorch that refuses C++17.
bool includes_cxx20_torch(const Command& preprocessor_flags);

}  // namespace opwright::toolchain
