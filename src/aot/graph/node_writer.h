#pragma once

#include "ir/settings.h"

namespace opwright::aot {

// Appends nodes to a graph, under the name of the one that they stand for. It refers to both.
class NodeWriter {
 public:
  NodeWriter(ir::Graph& graph, const ir::Node& old) : graph_(graph), old_(old) {}

  ir::Type type_of(ir::ValueId id) const { return graph_.values[id].type; }

  ir::ValueId builtin(std::string_view key, ir::Ports ports, const ir::Settings& settings = {});
  ir::ValueId reshape(ir::ValueId id, const ir::Dims& dims);
  // Its options are just those that are given.
  ir::ValueId litert(std::string key, const std::vector<ir::ValueId>& inputs,
                     const ir::Settings& options, ir::Type type);
  // The same with these outputs, and it is never folded into a constant.
  void run_time_litert(std::string key, const std::vector<ir::ValueId>& inputs,
                       const ir::Settings& options, std::vector<ir::ValueId> outputs);

 protected:
  ir::Graph& graph_;
  const ir::Node& old_;

 private:
  void append(ir::Node node, std::vector<ir::ValueId> outputs);
  ir::ValueId append(ir::Node node, ir::Type type);
};

}  // namespace opwright::aot
