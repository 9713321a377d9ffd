// The folder that stands in for the vendor's toolkit. It is made in the cache, from
// compat/toolkit/layout.txt, because it is mostly links and a wheel cannot hold any.
#pragma once

#include <string>
#include <vector>

#include "toolchain/installation.h"

namespace opwright::toolchain {

struct Export {
  std::string name;
  std::string value;
  bool is_search_path = false;  // the value goes in front of what is there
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
