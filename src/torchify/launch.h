// The ways in which host code starts a kernel.
#pragma once

#include <optional>
#include <vector>

#include "torchify/project.h"

namespace opwright::torchify {

struct Launch {
  struct Argument {
    enum class Kind { kBlocks, kStream, kParameter, kOther };

    Kind kind;
    Code code;
    const Variable* parameter = nullptr;  // the kernel's
    const Variable* passed_as = nullptr;  // the same, or a wrapper's
  };

  // Such a launch takes structures by address.
  bool is_entry_point() const {
    return callee[0] == "ACLRT_LAUNCH_KERNEL" || callee[0].text.starts_with("aclrtlaunch_");
  }

  Code callee;
  bool has_chevrons = false;  // around the first three arguments
  std::vector<Argument> arguments;
  std::vector<Code> template_arguments;
  size_t end = 0;  // in the code where it was found
};

// A launch whose name is at `at`: with <<<>>>, ACLRT_LAUNCH_KERNEL or a plain call.
std::optional<Launch> parse_launch(const Code& code, size_t at, const Definition& kernel);

// A call of a function that passes its parameters on to a launch.
std::optional<Launch> parse_wrapper_call(const Code& code, size_t at, const Definition& wrapper,
                                         const Definition& kernel);

}  // namespace opwright::torchify
