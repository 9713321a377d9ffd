// For passes that go through the nodes in order, and put new nodes in the place of some.
#pragma once

#include <deque>
#include <optional>

#include "ir/settings.h"
#include "passes/replacements.h"

namespace opwright::passes {

// Whether it is the built-in operator of that name.
inline bool is(const ir::Node& node, std::string_view op) {
  return node.op->name == op && !node.op->has(ir::kFromLibrary);
}

// A node's attributes by name.
ir::Settings settings_of(const ir::Node& node);
ir::Dims wholes_of(const ir::Node& node, std::string_view attribute);
double real_of(const ir::Node& node, std::string_view attribute);
std::string_view text_of(const ir::Node& node, std::string_view attribute);

class Rewriter {
 public:
  // Gives what takes the place of the node's first output, or nothing to keep the node.
  using Result = std::optional<ir::ValueId>;
  using Rule = std::function<Result(Rewriter&, const ir::Node&)>;

  // Rules see the nodes before as they have been rewritten, and none with a control edge. What
  // becomes dead is removed.
  static void run(ir::Graph& graph, const Rule& rule);

  ir::Type type(ir::ValueId id) const { return graph_.values[id].type; }
  ir::Dims dims(ir::ValueId id) const { return graph_.values[id].type.dims; }
  size_t rank(ir::ValueId id) const { return graph_.values[id].type.dims.size(); }
  bool is_float(ir::ValueId id) const { return graph_.values[id].type.dtype == OW_DTYPE_FLOAT32; }
  bool is_constant(ir::ValueId id) const { return graph_.values[id].data != nullptr; }
  ir::Array array(ir::ValueId id) const { return graph_.values[id]; }
  // The value of a constant of one element, which broadcasts to no higher rank than `other`'s.
  std::optional<double> number(ir::ValueId id, ir::ValueId other) const;

  // Null unless a node of that operator gives it.
  const ir::Node* source(ir::ValueId id, std::string_view op) const;
  // The same, if only one node reads it.
  const ir::Node* sole_source(ir::ValueId id, std::string_view op) const;
  // The axes of a Transpose, each from zero on.
  ir::Dims axes_of(const ir::Node& transpose) const;

  ir::ValueId constant(ir::Array array) { return graph_.add_value(std::move(array)); }
  // Gives its first output, which the others follow. Small constants are folded at once.
  ir::ValueId emit(std::string_view op, ir::Ports ports, const ir::Settings& settings = {});
  // With the operator and the attributes of another node, but for `changes`.
  ir::ValueId emit_like(const ir::Node& model, ir::Ports ports, const ir::Settings& changes = {});
  ir::ValueId reshape(ir::ValueId id, const ir::Dims& dims);
  ir::ValueId transpose(ir::ValueId id, const ir::Dims& axes);
  // For a node's further outputs.
  void replace(ir::ValueId old, ir::ValueId fresh);

 private:
  explicit Rewriter(ir::Graph& graph) : graph_(graph) {}
  void keep(ir::Node node);
  void release(const ir::Node& node);

  ir::Graph& graph_;
  std::deque<ir::Node> nodes_;
  std::vector<const ir::Node*> sources_;
  std::vector<uint32_t> readers_;
  Replacements replacements_;
  const ir::Node* current_ = nullptr;
  size_t emitted_ = 0;
};

// Calls attempt(a, b) with a node's two inputs either way round, until it gives something.
template <typename Attempt>
auto either_way(const ir::Node& node, Attempt attempt) {
  auto result = attempt(node.inputs[0], node.inputs[1]);
  return result ? result : attempt(node.inputs[1], node.inputs[0]);
}

}  // namespace opwright::passes
