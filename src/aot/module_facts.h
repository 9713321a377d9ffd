#pragma once

#include "aot/emit.h"

namespace opwright::aot {

// What a module was emitted from. It refers to these, which must outlive it.
struct ModuleFacts {
  const firmware::Program& program;  // planned
  const Target& target;
  const Layout& layout;
  std::string model_name;  // any text, such as the model's file name without its folder
};

}  // namespace opwright::aot
