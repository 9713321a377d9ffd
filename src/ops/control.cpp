// If, While and Loop. Their graphs see only the values that they are given.
#include <algorithm>
#include <utility>

#include "base/interruption.h"
#include "ir/node_call.h"
#include "ops/define.h"

namespace opwright::ops {
namespace {

using ir::Array;
using Arrays = std::vector<Array>;

std::string describe_all(const Types& types) {
  std::string text;
  for (const Type& type : types) text += (text.empty() ? "" : ", ") + describe(type);
  return '(' + text + ')';
}

Types types_of(std::span<const ow_tensor> tensors) {
  Types types;
  for (const ow_tensor& tensor : tensors) types.push_back(Type::of(tensor));
  return types;
}

Types outputs_of(const ir::Graph& body, const Types& inputs) {
  if (!body.variables.empty()) refuse("graph {} has a variable; pass its value in", body.name);
  return ir::infer_outputs(body, inputs);
}

void require_condition(const Types& types) {
  if (types.size() != 1 || types[0].dtype != OW_DTYPE_BOOL || count_of(types[0].dims) != 1)
    refuse("the condition is {}, but takes one bool", describe_all(types));
}

bool is_true(const Array& condition) { return whole_at(condition.view(), 0) != 0; }

// A size in which they differ is unknown.
Types either(Types one, const Types& other, const char* whose) {
  const auto is_alike = [](const Type& a, const Type& b) {
    return a.dtype == b.dtype && a.dims.size() == b.dims.size();
  };
  if (!std::ranges::equal(one, other, is_alike))
    refuse("{} differ in number, type or rank: {} and {}", whose, describe_all(one),
           describe_all(other));
  for (size_t i = 0; i < one.size(); ++i) {
    for (size_t axis = 0; axis < one[i].dims.size(); ++axis) {
      if (one[i].dims[axis] != other[i].dims[axis]) one[i].dims[axis] = kUnknown;
    }
  }
  return one;
}

Types infer_if(const ow_call& call) {
  const Arguments given{call};
  require_condition({given.type(0)});
  const Types inputs = types_of(given.list(1));
  return either(outputs_of(given.graph(0), inputs), outputs_of(given.graph(1), inputs),
                "the branches' results");
}

Arrays run_if(const ir::Node& /*node*/, std::span<const Array> inputs, const ir::RunBody& run) {
  return run(is_true(inputs[0]) ? 0 : 1, inputs.subspan(1));
}

Types infer_while(const ow_call& call) {
  const Arguments given{call};
  Types carried = types_of(given.list(0));
  for (Types before; before != carried;) {
    before = carried;
    carried = either(before, outputs_of(given.graph(1), before), "the body's inputs and results");
  }
  require_condition(outputs_of(given.graph(0), carried));
  if (carried.empty()) refuse("it carries no value");
  return carried;
}

Arrays run_while(const ir::Node& /*node*/, std::span<const Array> inputs, const ir::RunBody& run) {
  Arrays carried(inputs.begin(), inputs.end());
  while (is_true(run(0, carried)[0])) {
    stop_if_interrupted();
    carried = run(1, carried);
  }
  return carried;
}

// The body of a Loop takes the number of the turn, whether to go on, the carried values and the
// fixed ones. It gives whether to go on, the carried values, and then those that are collected.
enum LoopPort { kTurns, kGoesOn, kCarried, kFixed };

Types infer_loop(const ow_call& call) {
  const Arguments given{call};
  require_type(given[kTurns], {OW_DTYPE_INT64}, "the number of turns");
  require_type(given[kGoesOn], {OW_DTYPE_BOOL}, "the condition");
  Types carried = types_of(given.list(kCarried));
  while (true) {
    Types inputs = {given.type(kTurns), given.type(kGoesOn)};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    for (const ow_tensor& fixed : given.list(kFixed)) inputs.push_back(Type::of(fixed));
    Types outputs = outputs_of(given.graph(0), inputs);
    if (outputs.size() < std::max<size_t>(carried.size() + 1, 2) || outputs[0] != inputs[kGoesOn])
      refuse("the body gives {}, for {} carried values", describe_all(outputs), carried.size());
    outputs.erase(outputs.begin());
    const auto collected = outputs.begin() + carried.size();
    const Types merged = either(carried, {outputs.begin(), collected}, "the carried values");
    if (std::exchange(carried, merged) != merged) continue;
    std::ranges::copy(carried, outputs.begin());
    for (Type& type : std::span(collected, outputs.end()))
      type.dims.insert(type.dims.begin(), kUnknown);
    return outputs;
  }
}

// `declared` is the type of a part, for when there is none.
Array stack(const Arrays& parts, const Type& declared) {
  Type type = parts.empty() ? declared : parts[0].type;
  std::ranges::replace(type.dims, kUnknown, 0);
  type.dims.insert(type.dims.begin(), static_cast<int64_t>(parts.size()));
  Array whole = Array::make(type);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].type != parts[0].type)
      refuse("one turn gives {}, and another {}", describe(parts[0].type), describe(parts[i].type));
    gather(parts[i].view(), static_cast<char*>(whole.data.get()) + i * parts[0].type.bytes());
  }
  return whole;
}

Arrays run_loop(const ir::Node& node, std::span<const Array> inputs, const ir::RunBody& run) {
  const size_t carried = node.input_counts[kCarried];
  Arrays arguments(inputs.begin(), inputs.end());
  std::vector<Arrays> collected(node.outputs.size() - carried);
  const Whole turns = whole_at(inputs[kTurns].view(), 0);
  for (int64_t turn = 0; turn < turns && is_true(arguments[kGoesOn]); ++turn) {
    stop_if_interrupted();
    arguments[kTurns] = Array::of_number(OW_DTYPE_INT64, static_cast<double>(turn));
    const Arrays results = run(0, arguments);
    std::copy_n(results.begin(), carried + 1, arguments.begin() + kGoesOn);
    for (size_t i = 0; i < collected.size(); ++i) collected[i].push_back(results[1 + carried + i]);
  }
  Arrays outputs(arguments.begin() + kCarried, arguments.begin() + kCarried + carried);
  const ir::Graph& body = *node.attributes[0].graph();
  for (const Arrays& parts : collected)
    outputs.push_back(stack(parts, body.values[body.outputs[1 + outputs.size()]].type));
  return outputs;
}

}  // namespace

void add_loop(ir::Registry& registry) {
  registry.add(std::make_shared<ir::OpDef>(
      ir::OpDef{.name = "Loop",
                .inputs = {{"turns"}, {"condition"}, {"carried", OW_LIST}, {"fixed", OW_LIST}},
                .outputs = {{"outputs", OW_LIST}},
                .attributes = {required("body", OW_VALUE_GRAPH)},
                .infer_types = infer_loop,
                .control = run_loop}));
}

// They are not pure, as their graphs may hold users' operators.
void add_control(ir::Registry& registry) {
  registry.add(
      std::make_shared<ir::OpDef>(ir::OpDef{.name = "If",
                                            .inputs = {{"condition"}, {"inputs", OW_LIST}},
                                            .outputs = {{"outputs", OW_LIST}},
                                            .attributes = {required("then_branch", OW_VALUE_GRAPH),
                                                           required("else_branch", OW_VALUE_GRAPH)},
                                            .infer_types = infer_if,
                                            .control = run_if}));
  registry.add(std::make_shared<ir::OpDef>(ir::OpDef{
      .name = "While",
      .inputs = {{"inputs", OW_LIST}},
      .outputs = {{"outputs", OW_LIST}},
      .attributes = {required("condition", OW_VALUE_GRAPH), required("body", OW_VALUE_GRAPH)},
      .infer_types = infer_while,
      .control = run_while}));
}

}  // namespace opwright::ops
