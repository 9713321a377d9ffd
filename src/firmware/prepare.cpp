#include <algorithm>

#include "firmware/interpreter.h"
#include "firmware/lower.h"
#include "firmware/lowerings.h"
#include "firmware/subgraphs.h"
#include "ir/settings.h"
#include "passes/passes.h"

namespace opwright::firmware {
namespace {

std::vector<ir::Array> evaluate(const ir::Graph& graph, ir::Node node) {
  ir::Graph alone;
  for (ir::ValueId& id : node.inputs) {
    const ir::Value& value = graph.values[id];
    id = alone.add_value(value, value.name);
    if (!value.data) alone.inputs.push_back(id);
  }
  for (ir::ValueId& id : node.outputs) {
    id = alone.add_value({graph.values[id].type});
    alone.outputs.push_back(id);
  }
  alone.nodes.push_back(std::move(node));
  Program program = lower(alone, portable_lowerings());
  plan(program);
  Interpreter interpreter(std::move(program));
  interpreter.run();
  std::vector<ir::Array> outputs;
  for (const Port& port : interpreter.program().outputs)
    outputs.push_back(ir::Array::copy_of(port.type.view(interpreter.data(port.buffer))));
  return outputs;
}

// Top, bottom, left and right, if the node pads only an image's sides, and with what stands for 0.
std::optional<ir::Dims> image_pads(const ir::Graph& graph, const ir::Node& pad) {
  if (pad.op->name != "PAD" || !pad.op->has(ir::kPure) || pad.inputs.size() != 2 ||
      pad.outputs.size() != 1)
    return {};
  const ir::Type& from = graph.values[pad.inputs[0]].type;
  const ir::Type& to = graph.values[pad.outputs[0]].type;
  const ir::Value& amounts = graph.values[pad.inputs[1]];
  if (!amounts.data || amounts.type.dims != ir::Dims{4, 2} || from.dims.size() != 4 ||
      !from.is_quantised_like(to) ||
      (amounts.type.dtype != OW_DTYPE_INT32 && amounts.type.dtype != OW_DTYPE_INT64))
    return {};
  const ir::Dims pads = amounts.wholes();
  if (std::ranges::any_of(pads, [](int64_t each) { return each < 0 || each > INT16_MAX; }))
    return {};
  ir::Type padded = from;
  for (const size_t axis : {1, 2}) padded.dims[axis] += pads[2 * axis] + pads[2 * axis + 1];
  if (padded != to) return {};
  return ir::Dims(pads.begin() + 2, pads.begin() + 6);
}

//   CONV_2D(PAD(x))  ->  CONV_2D(x, pads=...)
void fuse_padding(ir::Graph& graph) {
  const std::vector<uint32_t> producers = graph.producers();
  for (ir::Node& node : graph.nodes) {
    const auto slot = std::ranges::find(node.op->attributes, "pads", &ir::Attribute::name);
    if (slot == node.op->attributes.end() || !node.op->has(ir::kHasStatedTypes) ||
        !node.op->has(ir::kPure) || node.inputs.empty() || producers[node.inputs[0]] == ir::kNoNode)
      continue;
    ir::AttributeValue& attribute = node.attributes[slot - node.op->attributes.begin()];
    const ir::Node& pad = graph.nodes[producers[node.inputs[0]]];
    if (const std::optional<ir::Dims> pads = image_pads(graph, pad);
        pads && attribute.view().count == 0) {
      attribute = ir::Setting("pads", *pads).value;
      node.inputs[0] = pad.inputs[0];
    }
  }
}

void prepare_one(ir::Graph& graph) {
  passes::fold_constants(graph, [&](const ir::Node& node, std::span<const ir::Array>) {
    return evaluate(graph, node);
  });
  fuse_padding(graph);
  passes::remove_dead_code(graph);
}

}  // namespace

void prepare(ir::Graph& graph) { change_each_graph(graph, prepare_one); }

}  // namespace opwright::firmware
