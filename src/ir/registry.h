#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "ir/op_def.h"

namespace opwright::ir {

// Operators by name. It is a value, whose copies share the definitions. Higher layers keep their
// own tables under the same names.
class Registry {
 public:
  using Entries = std::map<std::string, std::shared_ptr<const OpDef>, std::less<>>;

  // Throws if the name is taken.
  void add(std::shared_ptr<const OpDef> op);
  // Throws, with the names that exist, if there is none.
  const std::shared_ptr<const OpDef>& at(std::string_view name) const;

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

}  // namespace opwright::ir
