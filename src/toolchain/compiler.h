#pragma once

#include <memory>
#include <string>

#include "toolchain/compiler_arguments.h"
#include "toolchain/installation.h"
#include "toolchain/rewriter.h"

namespace opwright::toolchain {

// A source after preprocessing and, if it is Ascend C, rewriting. With the compiler, this is all
// that its object depends on.
struct Translation {
  Source source;
  Rewritten code;
  Command flags;
  // Under a check: the same for the checking compiler, whose object is preferred.
  std::shared_ptr<const Translation> checked;
};

// Drives g++ or clang++. Its diagnostics go to standard error, and a step that fails throws.
class Compiler {
 public:
  // An empty `program` means OPWRIGHT_CXX, else CXX, else the first of g++, clang++ and c++.
  explicit Compiler(Installation installation, const Command& program = {});

  const Command& program() const { return program_; }
  // Changes when the compiler does.
  std::string identity() const;

  // Gives both variants of a source that tells the kinds of core apart: see core_variants.h.
  std::string preprocess(const Source& source, const CompileFlags& flags) const;
  Translation translate(const Source& source, const CompileFlags& flags) const;
  void compile(const Translation& translation, const fs::path& object) const;
  // Translates, and compiles unless the cache has the object. Thread-safe.
  fs::path cached_object(const Source& source, const CompileFlags& flags) const;
  // Adds opwright's libraries, and the way to find them at run time.
  void link(const Command& arguments, const fs::path& output) const;

 private:
  // All that an object depends on.
  std::string key_of(const Translation& translation) const;
  Translation translate_checked(const Source& source, CompileFlags flags) const;
  // Returns false if the checking compiler refuses the source.
  bool compile_checked(const Translation& translation, const fs::path& object) const;
  Command understood(Command flags) const;
  Command code_flags(const Source& source, const CompileFlags& flags) const;
  void compile_text(const Translation& translation, std::string_view text,
                    const fs::path& object) const;
  void finish(const Outcome& outcome, const std::string& failure) const;

  Installation installation_;
  Command program_;
  std::string version_;
  bool is_clang_;
  bool is_checking_ = false;
  std::shared_ptr<const Compiler> checking_;
};

}  // namespace opwright::toolchain
