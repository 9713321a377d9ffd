#include "ir/registry.h"

#include "base/error.h"

namespace opwright::ir {

void Registry::add(std::shared_ptr<const OpDef> op) {
  const std::string name = op->name;
  if (!entries_.emplace(name, std::move(op)).second)
    fail(OW_INVALID_ARGUMENT, "the operator {} is defined twice", name);
}

const std::shared_ptr<const OpDef>& Registry::at(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  std::string names;
  for (const auto& entry : entries_) names += (names.empty() ? "" : ", ") + entry.first;
  fail(OW_INVALID_ARGUMENT, "there is no operator {}. There is: {}", name,
       names.empty() ? "none" : names);
}

}  // namespace opwright::ir
