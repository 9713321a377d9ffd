#include "ir/print.h"

#include <fmt/ranges.h>

#include "base/elements.h"
#include "ir/describe.h"

namespace opwright::ir {
namespace {

std::string name_of(const Graph& graph, ValueId id) {
  constexpr int64_t kMostShown = 6;
  const Value& value = graph.values[id];
  if (!value.data) return '%' + value.name;
  const int64_t count = count_of(value.type.dims);
  if (count > kMostShown || value.type.dims.size() > 1 || kind_of(value.type.dtype) == Kind::kNone)
    return "constant " + describe(value.type);
  std::vector<double> numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = real_at(value.view(), i);
  const std::string text = fmt::format("{:.8g}", fmt::join(numbers, ", "));
  return value.type.dims.empty() ? text : '[' + text + ']';
}

std::string list(const Graph& graph, std::span<const ValueId> ids, bool with_types = false) {
  std::string text;
  for (const ValueId id : ids) {
    text += (text.empty() ? "" : ", ") + name_of(graph, id);
    if (with_types) text += ": " + describe(graph.values[id].type);
  }
  return text;
}

void print(std::string& text, const Graph& graph, const std::string& indent);

void print(std::string& text, const Graph& graph, const Node& node, const std::string& indent) {
  std::string arguments = list(graph, node.inputs);
  std::string bodies;
  for (size_t i = 0; i < node.attributes.size(); ++i) {
    const std::string& name = node.op->attributes[i].name;
    if (const auto body = node.attributes[i].graph()) {
      bodies += fmt::format("{}  {} = ", indent, name);
      print(bodies, *body, indent + "  ");
    } else {
      arguments += fmt::format(", {}={}", name, describe(node.attributes[i].view()));
    }
  }
  text +=
      fmt::format("{}{} = {}({}){}\n{}", indent, list(graph, node.outputs, true), node.op->name,
                  arguments, node.after.empty() ? "" : " after " + list(graph, node.after), bodies);
}

void print(std::string& text, const Graph& graph, const std::string& indent) {
  const std::string inner = indent + "  ";
  text += fmt::format("graph {}({}):\n", graph.name, list(graph, graph.inputs, true));
  for (const Variable& variable : graph.variables)
    text += fmt::format("{}variable {}\n", inner, list(graph, {&variable.current, 1}, true));
  for (const Node& node : graph.nodes) print(text, graph, node, inner);
  for (const Variable& variable : graph.variables) {
    if (variable.next != variable.current)
      text += fmt::format("{}assign {} = {}\n", inner, name_of(graph, variable.current),
                          name_of(graph, variable.next));
  }
  text += fmt::format("{}return {}\n", inner, list(graph, graph.outputs));
}

}  // namespace

std::string describe(const Graph& graph) {
  std::string text;
  print(text, graph, "");
  return text;
}

}  // namespace opwright::ir
