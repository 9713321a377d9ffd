// The number types, by their names in C++ and in PyTorch.
#pragma once

#include <string_view>

#include "torchify/code.h"

namespace opwright::torchify {

struct NumberType {
  std::string_view name;      // in Python, after "torch."
  std::string_view constant;  // in ATen, after "at::"
  size_t bytes;

  bool is_floating() const { return name.find("float") != std::string_view::npos; }
};

// Takes a type as C++ spells it, with any qualifiers, or its name in PyTorch. Null for another.
const NumberType* find_number_type(const Code& type);

}  // namespace opwright::torchify
