// Users' operator libraries.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/registry.h"

namespace opwright::oplib {

// What runs an operator of the registry. Immutable.
struct Operator {
  std::shared_ptr<const ir::OpDef> definition;
  const ow_operator_def* host;
  std::vector<std::vector<const ow_kernel*>> kernels;  // by signature
};

class Library {
 public:
  // The files, and `linked` unless it is null, together.
  Library(std::span<const std::string> paths, ow_library_entry linked);

  const ir::Registry& registry() const { return registry_; }
  // Throws if there is none.
  const Operator& at(std::string_view name) const;

 private:
  ir::Registry registry_;
  std::map<std::string, Operator, std::less<>> operators_;
};

}  // namespace opwright::oplib
