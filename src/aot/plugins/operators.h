// The operators of one conversion that plug-ins implement.
#pragma once

#include "aot/config.h"
#include "aot/plugins/node.h"

namespace opwright::aot {

class PluginOperators {
 public:
  // Both must outlive it.
  PluginOperators(const Registry& registry, const Config& config)
      : registry_(registry), config_(config) {}

  // Keeps passes from folding or fusing away the nodes that plug-ins take, and gives each custom
  // operator a lowering, which refers to this.
  void claim(ir::Graph& graph, firmware::Lowerings& lowerings);

  bool is_used() const { return !resolved_.empty(); }

  // Adds their sources to the module's, and a header for every external step that has none.
  void emit(const firmware::Program& program, Files& files);

 private:
  struct Resolved {
    std::unique_ptr<PluginNode> node;
    Hook emit;
  };

  bool takes(const ir::Node& node) const;
  void lower(firmware::Operation& operation);
  [[noreturn]] void refuse_keys(const firmware::Operation& operation,
                                const std::string* op_type) const;

  const Registry& registry_;
  const Config& config_;
  std::map<std::string, Resolved> resolved_;  // by the names of their steps
};

}  // namespace opwright::aot
