// Reads the JSON file in which the vendor's generator is told of operators.
#pragma once

#include <vector>

#include "opbuild/names.h"

namespace opwright::opbuild {

// As C++ for a skeleton.
struct OperatorSketch {
  std::string name;
  std::string declarations;       // the calls in its OpDef
  std::string kernel_parameters;  // before the workspace
};

std::vector<OperatorSketch> read_operator_json(const fs::path& file);

}  // namespace opwright::opbuild
