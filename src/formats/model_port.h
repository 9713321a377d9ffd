#pragma once

#include "ir/array.h"

namespace opwright::formats {

// An input or an output of a model.
struct ModelPort {
  std::string name;
  ir::Type type;
  bool has_rank = true;
  std::vector<std::string> size_names;  // for each axis, such as "batch", or empty
};

// As "float32[batch, 3, ?]", and with no rank as "float32[...]".
std::string describe(const ModelPort& port);

}  // namespace opwright::formats
