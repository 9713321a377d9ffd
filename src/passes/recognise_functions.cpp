#include <algorithm>
#include <cmath>
#include <numbers>

#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Node;
using ir::ValueId;
using Result = Rewriter::Result;

// Exporters write constants with few digits.
bool is_near(std::optional<double> found, double wanted) {
  return found && std::abs(*found / wanted - 1) < 2e-6;
}

// A Mul, or a Div by a number, that nothing else reads.
const Node* product_behind(const Rewriter& graph, ValueId id) {
  const Node* quotient = graph.sole_source(id, "Div");
  if (quotient != nullptr && graph.number(quotient->inputs[1], quotient->inputs[0]))
    return quotient;
  return graph.sole_source(id, "Mul");
}

// Of a tree of those, in whatever order it was written.
struct Factors {
  Factors(const Rewriter& graph, const Node& root) { add(graph, root, 0); }

  void add(const Rewriter& graph, const Node& node, int depth) {
    constexpr int kDeepest = 4;
    for (size_t i = 0; i < 2; ++i) {
      const ValueId id = node.inputs[i];
      const Node* inner = product_behind(graph, id);
      if (const auto constant = graph.number(id, node.inputs[1 - i])) {
        number *= i == 1 && is(node, "Div") ? 1 / *constant : *constant;
      } else if (inner != nullptr && depth < kDeepest) {
        add(graph, *inner, depth + 1);
      } else {
        values.push_back(id);
      }
    }
  }

  double number = 1;
  std::vector<ValueId> values;
};

bool is_product(const Rewriter& graph, ValueId id, double number,
                const std::vector<ValueId>& values) {
  const Node* product = product_behind(graph, id);
  if (product == nullptr) return false;
  const Factors factors(graph, *product);
  return is_near(factors.number, number) && factors.values == values;
}

// The other operand, if `id` is op(other, number).
Result beside(const Rewriter& graph, ValueId id, std::string_view op, double number) {
  const Node* node = graph.source(id, op);
  if (node == nullptr) return {};
  return either_way(*node, [&](ValueId a, ValueId b) {
    const auto found = graph.number(b, a);
    return (number == 0 ? found == 0 : is_near(found, number)) ? Result(a) : Result();
  });
}

// sqrt(2 / pi) (x + 0.044715 x^3)
bool is_gelu_argument(const Rewriter& graph, ValueId id, ValueId x) {
  const Result sum = beside(graph, id, "Mul", std::sqrt(2 / std::numbers::pi));
  const Node* add = sum ? graph.source(*sum, "Add") : nullptr;
  return add != nullptr && either_way(*add, [&](ValueId a, ValueId b) {
           return a == x && is_product(graph, b, 0.044715, {x, x, x});
         });
}

// min(max(x / 6 + 0.5, 0), 1)
bool is_hard_sigmoid(const Rewriter& graph, ValueId id, ValueId x) {
  Result inner = beside(graph, id, "Min", 1);
  if (inner) inner = beside(graph, *inner, "Max", 0);
  if (inner) inner = beside(graph, *inner, "Add", 0.5);
  return inner && is_product(graph, *inner, 1.0 / 6, {x});
}

// The name of number * x * gate.
const char* gated_function(const Rewriter& graph, double number, ValueId x, ValueId gate) {
  if (number == 1) {
    const Node* sigmoid = graph.source(gate, "Sigmoid");
    if (sigmoid != nullptr && sigmoid->inputs[0] == x) return "Silu";
    return is_hard_sigmoid(graph, gate, x) ? "HardSwish" : nullptr;
  }
  const Result curve = number == 0.5 ? beside(graph, gate, "Add", 1) : Result();
  if (!curve) return nullptr;
  if (const Node* erf = graph.source(*curve, "Erf"))
    return is_product(graph, erf->inputs[0], 1 / std::numbers::sqrt2, {x}) ? "Gelu" : nullptr;
  const Node* tanh = graph.source(*curve, "Tanh");
  return tanh != nullptr && is_gelu_argument(graph, tanh->inputs[0], x) ? "GeluByTanh" : nullptr;
}

Result activation(Rewriter& graph, const Node& product) {
  const Factors factors(graph, product);
  for (size_t i = 0; i < 2 && factors.values.size() == 2; ++i) {
    const ValueId x = factors.values[i];
    if (const char* name = gated_function(graph, factors.number, x, factors.values[1 - i]))
      return graph.emit(name, {{x}});
  }
  return {};
}

// What `id` is the mean of, along the last axis.
Result averaged(const Rewriter& graph, ValueId id) {
  const Node* mean = graph.source(id, "ReduceMean");
  if (mean == nullptr || wholes_of(*mean, "keepdims")[0] == 0) return {};
  const ir::Dims axes = wholes_of(*mean, "axes");
  const bool is_last =
      axes.size() == 1 && (axes[0] == -1 || axes[0] + 1 == static_cast<int64_t>(graph.rank(id)));
  return is_last ? Result(mean->inputs[0]) : Result();
}

// x / root, where that is sqrt(mean(x * x) + epsilon).
Result norm(Rewriter& graph, ValueId x, ValueId root) {
  const Node* sqrt = graph.source(root, "Sqrt");
  const Node* add = sqrt != nullptr ? graph.source(sqrt->inputs[0], "Add") : nullptr;
  if (add == nullptr) return {};
  return either_way(*add, [&](ValueId mean, ValueId small) -> Result {
    const auto epsilon = graph.number(small, mean);
    const Result squares = averaged(graph, mean);
    const Node* square = squares ? graph.source(*squares, "Mul") : nullptr;
    if (!epsilon || square == nullptr || square->inputs != std::vector{x, x}) return {};
    const Node* centred = graph.source(x, "Sub");
    if (centred != nullptr && averaged(graph, centred->inputs[1]) == centred->inputs[0])
      return graph.emit("LayerNorm", {{centred->inputs[0]}}, {{"epsilon", *epsilon}});
    return graph.emit("RmsNorm", {{x}}, {{"epsilon", *epsilon}});
  });
}

// A norm takes a vector as its gain (port 1) or its bias (port 2).
Result norm_with(Rewriter& graph, ValueId normal, ValueId vector, size_t port) {
  const Node* node = graph.sole_source(normal, "LayerNorm");
  if (node == nullptr) node = graph.sole_source(normal, "RmsNorm");
  if (node == nullptr || node->input_counts[port] + node->input_counts[2] > 0 ||
      graph.dims(vector) != ir::Dims{graph.dims(normal).back()} || !graph.type(vector).is_static())
    return {};
  ir::Ports ports = node->ports();
  ports[port] = {vector};
  return graph.emit_like(*node, ports);
}

// shifted - log(sum(exp(shifted))), where shifted is x - max(x). The shift changes nothing.
Result log_softmax(Rewriter& graph, const Node& node) {
  const Node* log = graph.source(node.inputs[1], "Log");
  const Node* sum = log != nullptr ? graph.source(log->inputs[0], "ReduceSum") : nullptr;
  const Node* exp = sum != nullptr ? graph.source(sum->inputs[0], "Exp") : nullptr;
  if (exp == nullptr || exp->inputs[0] != node.inputs[0] || wholes_of(*sum, "keepdims")[0] == 0 ||
      wholes_of(*sum, "axes").size() != 1)
    return {};
  const Node* shift = graph.source(node.inputs[0], "Sub");
  const Node* largest = shift != nullptr ? graph.source(shift->inputs[1], "ReduceMax") : nullptr;
  const bool is_shifted = largest != nullptr && largest->inputs[0] == shift->inputs[0] &&
                          largest->attributes == sum->attributes;
  return graph.emit("LogSoftmax", {{is_shifted ? shift->inputs[0] : node.inputs[0]}},
                    {{"axis", wholes_of(*sum, "axes")[0]}});
}

Result recognised(Rewriter& graph, const Node& node) {
  if (is(node, "Sub")) return log_softmax(graph, node);
  if (!graph.is_float(node.outputs[0])) return {};
  if (is(node, "Add"))
    return either_way(node, [&](ValueId a, ValueId b) { return norm_with(graph, a, b, 2); });
  if (is(node, "Div"))
    return graph.number(node.inputs[1], node.inputs[0])
               ? activation(graph, node)
               : norm(graph, node.inputs[0], node.inputs[1]);
  if (!is(node, "Mul")) return {};
  const Result normal = either_way(node, [&](ValueId a, ValueId b) {
    const Node* inverse = graph.source(b, "Div");
    const bool is_inverse =
        inverse != nullptr && graph.number(inverse->inputs[0], inverse->inputs[1]) == 1;
    return is_inverse ? norm(graph, a, inverse->inputs[1]) : norm_with(graph, a, b, 1);
  });
  return normal ? normal : activation(graph, node);
}

}  // namespace

void recognise_functions(ir::Graph& graph) { Rewriter::run(graph, recognised); }

}  // namespace opwright::passes
