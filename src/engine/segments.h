// Cuts a graph where the host must see values before it can go on. A static graph is one piece.
#pragma once

#include "engine/kernels.h"

namespace opwright::engine {

inline bool runs_graphs(const ir::Node& node) {
  return node.op->control && !node.op->has(ir::kElementwise);
}

// Nodes that are planned together, and go to a stream as one submission.
struct Segment {
  enum Kind {
    kPlanned,      // from the shapes of its imports
    kReadsValues,  // one node, which is planned from the values of some of them too
    kImmediate     // one node, whose shapes show only when its graphs have run
  };

  Kind kind = kPlanned;
  std::span<const ir::Node> nodes;
  std::vector<ir::ValueId> imports;  // but no constants
  std::vector<bool> are_read;        // for each import
  std::vector<ir::ValueId> exports;
  // For each node, whether a plan needs its values, which follow from shapes and constants.
  std::vector<bool> are_foreseen;
};

// They point into the graph. The log says why each node that holds up the host does.
std::vector<Segment> cut_into_segments(const ir::Graph& graph, const Options& options);

}  // namespace opwright::engine
