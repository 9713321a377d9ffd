// The passes over a graph, a file for each. None recurses on a graph's depth, and each takes about
// linear time.
#pragma once

#include "ir/graph.h"

namespace opwright::passes {

// Also infers the types anew, since a folded value may fix a shape.
//   Mul(x, Add(1, 2))  ->  Mul(x, 3)
void fold_constants(ir::Graph& graph);

//   a = Exp(x), b = Exp(x), Add(a, b)  ->  Add(a, a)
void merge_duplicates(ir::Graph& graph);

// Drops the nodes and constants that no result needs.
void remove_dead_code(ir::Graph& graph);

// A tree of elementwise nodes of one shape becomes one node, and so one pass over memory.
//   Relu(Add(Mul(x, 2), y))  ->  FusedElementwise(x, 2, y)
void fuse_elementwise(ir::Graph& graph);

// Every result comes from a node, and is no other result, so that it has memory of its own.
//   return x, a, a  ->  return Identity(x), a, Identity(a)
void separate_results(ir::Graph& graph);

// A user's pass. The pattern has one output, and its inputs match any values.
struct PatternPass {
  std::string name;
  std::shared_ptr<const ir::Graph> pattern;
  // Is given what the inputs matched. Returns a graph of those inputs, or null to leave the match.
  std::function<std::shared_ptr<const ir::Graph>(std::span<const ir::Array>)> replace;

  // Throws if the pattern cannot be matched.
  void check() const;
  void operator()(ir::Graph& graph) const;
};

// All of them in order, with a dump of each stage if DUMP_GE_GRAPH asks for it.
void optimise(ir::Graph& graph, std::span<const PatternPass> patterns);

}  // namespace opwright::passes
