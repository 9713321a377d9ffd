#pragma once

#include "aot/emit/model.h"

namespace opwright::aot {

// What a module was emitted from. It refers to these, which must outlive it.
struct ModuleFacts {
  const firmware::Program& program;  // planned
  const Target& target;
  const Layout& layout;
  std::string model_name;  // any text, such as the model's file name without its folder

  // As the module's observer numbers them.
  std::vector<const firmware::Step*> operators() const;
  size_t arena_bytes() const;  // of them all
  size_t constant_bytes() const;
  // Of the constants that the step passes to its kernels, each counted once.
  size_t constant_bytes(const firmware::Step& step) const;
  // A file of resources/, with @prefix@, @PREFIX@ and each of `values` filled in.
  std::string resource(const std::string& name,
                       std::map<std::string, std::string> values = {}) const;
};

}  // namespace opwright::aot
