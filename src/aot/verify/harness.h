// A module, built together with the program of resources/harness.c.in that runs it.
#pragma once

#include "aot/emit/module_facts.h"
#include "aot/verify/board.h"
#include "aot/verify/samples.h"
#include "toolchain/process.h"

namespace opwright::aot {

// A tensor that is recorded when its operator has run.
struct Tap {
  size_t operator_index;
  const firmware::Port* port;
};

class Harness {
 public:
  // Throws if a tool is missing, the module does not compile, or it does not fit the board.
  Harness(const toolchain::fs::path& folder, const ModuleFacts& module, const Samples& samples,
          const std::vector<Tap>& taps);

  struct Run {
    std::string records;
    std::string ending;  // as "ended with status 3"; empty if it ended by itself
  };
  Run run() const;

  // With its flags.
  const toolchain::Command& compiler() const { return compiler_; }
  // Both are null on the host.
  const Board* board() const { return board_; }
  const Image* image() const { return image_ ? &*image_ : nullptr; }

 private:
  std::string path_of(const std::string& name) const;
  std::string write(const std::string& name, std::string_view contents) const;
  toolchain::Command compile(const std::vector<std::string>& sources,
                             const toolchain::fs::path& folder, const std::string& prefix) const;
  void link(const toolchain::Command& objects, const ModuleFacts& module);

  toolchain::TemporaryDirectory work_;
  const Board* board_;
  toolchain::Command compiler_;
  std::optional<Image> image_;
};

}  // namespace opwright::aot
