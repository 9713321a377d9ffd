// Sorts the vendor compiler's arguments by the step of the host compiler that takes them.
#pragma once

#include <string>
#include <vector>

#include "toolchain/process.h"

namespace opwright::toolchain {

enum class Language { kAscendC, kCxx, kC };

struct Source {
  std::string path;
  Language language;
};

// What one source is compiled with.
struct CompileFlags {
  Command preprocessor;                 // each flag with its value as a separate argument
  Command common;                       // also given to the linker
  std::string built_for;                // a SoC or an architecture
  std::string launch_header_directory;  // empty where no entry points are wanted
  std::string launch_function;          // empty for the rewriter's own
  bool has_auto_sync = true;
};

struct CompilerArguments {
  enum class Goal { kProgram, kArchive, kObjects, kPreprocessed };

  // An argument of the linker, or the object of a source.
  struct LinkItem {
    std::string argument;
    std::optional<size_t> source;
  };

  Goal goal = Goal::kProgram;
  std::string output;
  std::string object_extension = ".o";
  std::vector<Source> sources;
  CompileFlags flags;
  std::vector<LinkItem> link_items;
  bool has_inputs = false;
};

// Reads @FILE too. Flags that only steer the chip's code generator are dropped.
CompilerArguments parse_compiler_arguments(const Command& arguments);

}  // namespace opwright::toolchain
