#include "passes/rewriter.h"

#include <algorithm>
#include <numeric>

#include "ir/evaluate.h"
#include "ir/node_call.h"
#include "ops/arguments.h"
#include "ops/builtins.h"
#include "passes/passes.h"

namespace opwright::passes {
namespace {

using ir::ValueId;

const ow_value& attribute_of(const ir::Node& node, std::string_view name) {
  const auto found = std::ranges::find(node.op->attributes, name, &ir::Attribute::name);
  return node.attributes.at(found - node.op->attributes.begin()).view();
}

}  // namespace

ir::Settings settings_of(const ir::Node& node) {
  ir::Settings settings;
  for (size_t i = 0; i < node.attributes.size(); ++i)
    settings.emplace_back(node.op->attributes[i].name, node.attributes[i]);
  return settings;
}

ir::Dims wholes_of(const ir::Node& node, std::string_view attribute) {
  const ow_value& value = attribute_of(node, attribute);
  if (value.kind == OW_VALUE_BOOL) return {*static_cast<const uint8_t*>(value.data)};
  const auto* first = static_cast<const int64_t*>(value.data);
  return {first, first + value.count};
}

double real_of(const ir::Node& node, std::string_view attribute) {
  return *static_cast<const double*>(attribute_of(node, attribute).data);
}

std::string_view text_of(const ir::Node& node, std::string_view attribute) {
  const ow_value& value = attribute_of(node, attribute);
  return {static_cast<const char*>(value.data), value.count};
}

void Rewriter::run(ir::Graph& graph, const Rule& rule) {
  Rewriter rewriter(graph);
  std::vector<bool> are_awaited(graph.values.size());
  rewriter.readers_.resize(graph.values.size());
  for (const ValueId result : graph.results()) ++rewriter.readers_[result];
  for (const ir::Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) ++rewriter.readers_[input];
    for (const ValueId earlier : node.after) are_awaited[earlier] = true;
  }
  for (ir::Node& node : graph.nodes) {
    rewriter.replacements_.apply(node);
    rewriter.current_ = &node;
    rewriter.emitted_ = 0;
    const ValueId output = node.outputs[0];
    const bool is_free = node.after.empty() && std::ranges::none_of(node.outputs, [&](ValueId id) {
                           return are_awaited[id];
                         });
    if (const Result result =
            is_free ? at_node(node, [&] { return rule(rewriter, node); }) : Result()) {
      rewriter.replace(output, *result);
      rewriter.release(node);
      continue;
    }
    rewriter.keep(std::move(node));
    if (!is_free) rewriter.sources_[output] = nullptr;
  }
  graph.nodes.assign(std::move_iterator(rewriter.nodes_.begin()),
                     std::move_iterator(rewriter.nodes_.end()));
  rewriter.replacements_.apply_to_results(graph);
  remove_dead_code(graph);
}

void Rewriter::keep(ir::Node node) {
  sources_.resize(graph_.values.size());
  const ir::Node& kept = nodes_.emplace_back(std::move(node));
  sources_[kept.outputs[0]] = &kept;
}

// So that a value whose other readers have all been replaced counts as having one.
void Rewriter::release(const ir::Node& node) {
  std::vector<ValueId> unread = node.inputs;
  while (!unread.empty()) {
    const ValueId id = unread.back();
    unread.pop_back();
    const ir::Node* giver = --readers_[id] == 0 && id < sources_.size() ? sources_[id] : nullptr;
    if (giver == nullptr || giver->outputs.size() > 1) continue;
    unread.insert(unread.end(), giver->inputs.begin(), giver->inputs.end());
    sources_[id] = nullptr;
  }
}

void Rewriter::replace(ValueId old, ValueId fresh) {
  readers_.resize(graph_.values.size());
  readers_[fresh] += readers_[old];
  replacements_.add(old, fresh);
}

std::optional<double> Rewriter::number(ValueId id, ValueId other) const {
  if (!is_constant(id) || ir::count_of(dims(id)) != 1 || rank(id) > rank(other)) return {};
  return real_at(graph_.values[id].view(), 0);
}

const ir::Node* Rewriter::source(ValueId id, std::string_view op) const {
  const ir::Node* node = id < sources_.size() ? sources_[id] : nullptr;
  return node != nullptr && is(*node, op) ? node : nullptr;
}

const ir::Node* Rewriter::sole_source(ValueId id, std::string_view op) const {
  return id < readers_.size() && readers_[id] == 1 ? source(id, op) : nullptr;
}

ir::Dims Rewriter::axes_of(const ir::Node& transpose) const {
  ir::Dims axes = wholes_of(transpose, "axes");
  if (axes.empty()) {
    axes.resize(rank(transpose.inputs[0]));
    std::iota(axes.rbegin(), axes.rend(), 0);
  }
  for (int64_t& axis : axes) axis = static_cast<int64_t>(ops::axis_in(axis, axes.size()));
  return axes;
}

ValueId Rewriter::emit(std::string_view op, ir::Ports ports, const ir::Settings& settings) {
  constexpr int64_t kMostFolded = 4096;
  ir::Node node = make_node(ops::all_operators().at(op), std::move(ports), settings);
  node.name = emitted_++ == 0 ? current_->name : fmt::format("{}/{}", current_->name, emitted_);
  node.origin = current_->origin;
  const auto first = static_cast<ValueId>(graph_.values.size());
  const std::vector<ir::Type> types = infer_outputs(node, graph_);
  if (std::ranges::all_of(node.inputs, [&](ValueId id) { return is_constant(id); }) &&
      types.size() == 1 && ir::count_of(types[0].dims) <= kMostFolded && !node.op->control) {
    std::vector<ir::Array> inputs;
    for (const ValueId input : node.inputs) inputs.push_back(array(input));
    return constant(evaluate(node, inputs)[0]);
  }
  for (size_t i = 0; i < types.size(); ++i)
    node.outputs.push_back(
        graph_.add_value({types[i]}, i == 0 ? node.name : fmt::format("{}:{}", node.name, i)));
  readers_.resize(graph_.values.size());
  for (const ValueId input : node.inputs) ++readers_[input];
  keep(std::move(node));
  return first;
}

ValueId Rewriter::emit_like(const ir::Node& model, ir::Ports ports, const ir::Settings& changes) {
  ir::Settings settings = settings_of(model);
  settings.insert(settings.end(), changes.begin(), changes.end());
  return emit(model.op->name, std::move(ports), settings);
}

ValueId Rewriter::reshape(ValueId id, const ir::Dims& dims) {
  return emit("Reshape", {{id}, {constant(ir::Array::of_wholes(dims))}});
}

ValueId Rewriter::transpose(ValueId id, const ir::Dims& axes) {
  const ir::Node* earlier = source(id, "Transpose");
  if (earlier == nullptr)
    return std::ranges::is_sorted(axes) ? id : emit("Transpose", {{id}}, {{"axes", axes}});
  ir::Dims both;
  for (const ir::Dims first = axes_of(*earlier); const int64_t axis : axes)
    both.push_back(first[axis]);
  return transpose(earlier->inputs[0], both);
}

}  // namespace opwright::passes
