#pragma once

#include <string>
#include <vector>

#include "toolchain/declarator.h"

namespace opwright::toolchain {

// How host code calls a kernel through ACLRT_LAUNCH_KERNEL: pointers as void*, numbers by value,
// and structures by address.
class EntryPoint {
 public:
  EntryPoint(const Tokens& tokens, const Declarator& kernel);

  std::string header_name() const { return "aclrtlaunch_" + name_ + ".h"; }
  std::string header() const;

  // One line of C++, to follow the kernel.
  std::string definitions() const;

 private:
  std::string prototype() const;

  std::string name_;
  std::vector<std::string> host_types_;
};

}  // namespace opwright::toolchain
