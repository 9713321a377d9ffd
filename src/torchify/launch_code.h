// Writes the function that computes an operator's tiling and launches its kernel. Its statements
// are those of the host that the launch needs, with the given sizes in the place of the host's.
#pragma once

#include <string>

#include "torchify/operator.h"

namespace opwright::torchify {

struct LaunchCode {
  std::string preamble;  // for before the function
  std::string body;
  std::vector<std::string> notes;  // for the user
};

// Where the host reads its tiling from a file, this may run the project's script that writes it.
LaunchCode write_launch_code(const Operator& op);

// The C++ type that carries the scalar from PyTorch.
std::string carrier_of(const Scalar& scalar);

}  // namespace opwright::torchify
