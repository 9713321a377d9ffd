#pragma once

#include <map>
#include <unordered_set>

#include "ir/registry.h"
#include "ir/settings.h"

namespace opwright::ir {

struct NodeRequest {
  std::shared_ptr<const OpDef> op;
  Ports inputs;  // optional ones at the end may be left out
  Settings attributes;
  std::string name;  // empty for one that is made up
  std::string origin;
};

// Checks each node as it is added. After an error it is as good as before. Not thread-safe.
class Builder {
 public:
  // Promotion adds nodes of `cast`, whose one attribute names a type.
  Builder(std::string name, std::shared_ptr<const OpDef> cast);

  ValueId input(const std::string& name, Type type);
  ValueId constant(Array array);
  // A scalar of bool, int64 or float64, which takes its type from the operands beside it.
  ValueId number(Array scalar);
  ValueId variable(const std::string& name, Array initial);
  // For the next run.
  void assign(ValueId variable, ValueId value);
  // The outputs are neighbours.
  std::vector<ValueId> add(NodeRequest request);
  // The node that gives `later` waits for the one that gives `earlier`.
  void order(ValueId earlier, ValueId later);

  // The builder can go on afterwards.
  Graph build(std::vector<ValueId> outputs);

  const Graph& graph() const { return graph_; }

 private:
  ValueId add_named(const std::string& name, Type type);
  ValueId as_type(ValueId value, int32_t dtype, const std::string& origin);
  ValueId as_tensor(ValueId value);
  void promote_inputs(NodeRequest& request);

  Graph graph_;
  std::shared_ptr<const OpDef> cast_;
  std::vector<uint32_t> producers_;
  std::unordered_set<ValueId> numbers_;
  std::unordered_set<std::string> names_;
};

}  // namespace opwright::ir
