#pragma once

#include <memory>
#include <optional>

#include "opwright/operator_library.h"

namespace opwright::ir {

struct Graph;

// Of one element of an ow_value of that kind, unless those are lists or graphs.
size_t element_bytes(uint32_t kind);

// An ow_value that owns its elements. Copies share them.
class AttributeValue {
 public:
  AttributeValue() = default;
  // Not for a graph.
  explicit AttributeValue(const ow_value& value);
  explicit AttributeValue(std::shared_ptr<const Graph> graph);

  const ow_value& view() const { return view_; }
  // Null if it is none.
  std::shared_ptr<const Graph> graph() const;
  // Where nothing is lost, as from an int to a float, or to a list of one.
  std::optional<AttributeValue> as_kind(uint32_t kind) const;

  bool operator==(const AttributeValue& other) const;

 private:
  ow_value view_{};
  std::shared_ptr<const void> owner_;
};

}  // namespace opwright::ir
