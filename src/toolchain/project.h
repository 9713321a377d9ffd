// Builds what `opwright run` is given, in the cache. Nothing is written beside the sources.
#pragma once

#include <string>
#include <vector>

#include "toolchain/compiler.h"
#include "toolchain/toolkit.h"

namespace opwright::toolchain {

struct BuildRequest {
  fs::path target;  // a source file, or a folder with or without a CMakeLists.txt
  std::vector<std::string> definitions;
  std::vector<std::string> include_directories;
  std::string soc;
  std::string program;  // which of a CMake project's executables
  bool has_auto_sync = true;

  Command preprocessor_flags() const;
};

// Returns the executable.
fs::path build_program(const Compiler& compiler, const Toolkit& toolkit,
                       const BuildRequest& request);

// cmake_project.cpp
fs::path build_with_cmake(const Compiler& compiler, const Toolkit& toolkit,
                          const BuildRequest& request);

}  // namespace opwright::toolchain
