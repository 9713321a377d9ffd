// The passes over a graph, a file for each. None recurses on a graph's depth, and each takes about
// linear time.
#pragma once

#include "ir/graph.h"

namespace opwright::passes {

// Gives a node's outputs, as ir::evaluate does.
using Evaluate = std::function<std::vector<ir::Array>(const ir::Node&, std::span<const ir::Array>)>;

// Of the factors in products with weights. Sums are always float32.
enum class Precision { kFloat32, kBfloat16 };

// Also infers the types anew, since a folded value may fix a shape.
//   Mul(x, Add(1, 2))  ->  Mul(x, 3)
void fold_constants(ir::Graph& graph, const Evaluate& evaluate);

// What is computed on float16 or bfloat16 is computed on float32, and not rounded in between.
//   Relu(Add(h, h))  ->  Cast(Relu(Add(Cast(h), Cast(h))))
void widen_halves(ir::Graph& graph);

// Drops what does nothing, and folds a Pad before a Conv, or a scale behind it, into the Conv.
//   BatchNorm(Conv(Pad(x), w), ...)  ->  Add(Conv(x, w * factor), shift)
void simplify(ir::Graph& graph);

// Follows unknown sizes through the nodes, and computes each list of them only once. So a new shape
// has less to plan, and a tensor that was only asked for its shape can be fused away.
//   Reshape(y, Shape(Relu(x))), Shape(x)  ->  Reshape(y, Shape(x))
void merge_sizes(ir::Graph& graph);

// A convolution's groups of a few outputs would leave most of a vector idle, so neighbours become
// one group, with zeros between their weights.
//   Conv(x, w[128, 4, 3, 3], groups=32)  ->  Conv(x, w[128, 8, 3, 3], groups=16)
void merge_groups(ir::Graph& graph);

// Finds the norms and activations that exporters spell out.
//   x * 0.5 * (1 + Erf(x / sqrt(2)))  ->  Gelu(x)
void recognise_functions(ir::Graph& graph);

//   MatMul(Softmax(MatMul(q, Transpose(k)) / 8 + mask), v)  ->  Attention(q, k, v, mask)
void fuse_attention(ir::Graph& graph);

// Convolutions and pools get their channels last, and the nodes between them follow.
//   Conv(Relu(Conv(x)))  ->  Transpose(ConvNhwc(Relu(ConvNhwc(Transpose(x)))))
void put_channels_last(ir::Graph& graph, Precision precision);

// Products with a matrix become layers, and layers take in the nodes that finish them.
//   Relu(MatMul(x, w) + bias + y)  ->  Linear(x, PackWeights(w), bias, y, lowest=0)
void form_layers(ir::Graph& graph, Precision precision);

// Copies the constants that kernels could not read where they lie.
void align_constants(ir::Graph& graph);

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

struct Pipeline {
  Evaluate evaluate;
  std::span<const PatternPass> patterns;
  Precision precision = Precision::kFloat32;
  bool widens_halves = false;
};

// All of them in order, also on the graphs of If and the loops. Each stage is dumped if
// DUMP_GE_GRAPH asks for it.
void optimise(ir::Graph& graph, const Pipeline& pipeline);

}  // namespace opwright::passes
