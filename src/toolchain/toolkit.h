// The folder that stands in for the vendor's toolkit. It is made in the cache, from
// compat/toolkit/layout.txt, because it is mostly links and a wheel cannot hold any.
#pragma once

#include <string>
#include <vector>

#include "toolchain/installation.h"

namespace opwright::toolchain {

struct Export {
  // What becomes of the value that the variable has.
  enum class Old { kReplaced, kAppended, kKept };

  std::string name;
  std::string value;
  Old old;
};

class Toolkit {
 public:
  // Makes the folder if it is missing.
  explicit Toolkit(const Installation& installation);

  const fs::path& home() const { return home_; }

  // Sets the variables in this process, for its children.
  void enter() const;

  // The same as commands for a POSIX shell.
  std::string shell_exports() const;

 private:
  void fill(const fs::path& root) const;
  std::vector<Export> exports() const;

  Installation installation_;
  std::string layout_;
  fs::path home_;
};

}  // namespace opwright::toolchain
