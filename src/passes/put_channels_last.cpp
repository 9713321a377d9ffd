#include <algorithm>
#include <cmath>

#include "ops/packing.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace opwright::passes {
namespace {

using ir::Dims;
using ir::Node;
using ir::ValueId;
using Result = Rewriter::Result;

constexpr int64_t kFirstAxes[] = {0, 1, 2, 3};
const Dims kToLast = {0, 2, 3, 1};
// Also where each axis goes, once the channels are last.
const Dims kToFirst = {0, 3, 1, 2};

bool comes_from_last(const Rewriter& graph, ValueId id) {
  const Node* transpose = graph.source(id, "Transpose");
  return transpose != nullptr && graph.axes_of(*transpose) == kToFirst;
}

ValueId with_channels_last(Rewriter& graph, ValueId id) {
  const size_t rank = graph.rank(id);
  if (rank < 4 && ir::count_of(graph.dims(id)) == 1) return id;
  if (rank < 4)
    id = graph.emit("Unsqueeze", {{id}}, {{"axes", Dims(kFirstAxes, kFirstAxes + 4 - rank)}});
  return graph.transpose(id, kToLast);
}

// The tile with the least work, or zero for the direct method.
int64_t winograd_tile(const Rewriter& graph, const Node& conv) {
  // With fewer tiles than this, the time goes into reading the larger weights.
  constexpr double kFewestTiles = 16;
  // The transforms of one point of one channel, in products.
  constexpr double kTransformCost = 24;
  const Dims weights = graph.dims(conv.inputs[1]);
  const auto are_ones = [&](const char* name) {
    return std::ranges::all_of(wholes_of(conv, name), [](int64_t each) { return each == 1; });
  };
  if (!graph.is_constant(conv.inputs[1]) || weights[2] != 3 || weights[3] != 3 ||
      weights[0] % ops::kPanel != 0 || weights[1] % ops::kPanel != 0 || !are_ones("groups") ||
      !are_ones("strides") || !are_ones("dilations"))
    return 0;
  const Dims result = graph.dims(conv.outputs[0]);
  const auto cost_with = [&](int64_t tile) {
    double tiles = static_cast<double>(std::max<int64_t>(result[0], 1));
    for (const int64_t size : {result[2], result[3]}) {
      // Networks halve their images where they double their channels.
      const int64_t likely = size != ir::kUnknown ? size : std::max<int64_t>(4096 / weights[1], 1);
      tiles *= std::ceil(static_cast<double>(likely) / static_cast<double>(tile));
    }
    const double transforms =
        tile == 1 ? 0 : kTransformCost * (1.0 / weights[0] + 1.0 / weights[1]);
    return static_cast<double>((tile + 2) * (tile + 2)) *
           (std::max(tiles, kFewestTiles) + tiles * transforms);
  };
  constexpr int64_t kTiles[] = {1, 2, 4};
  const int64_t best = *std::ranges::min_element(kTiles, {}, cost_with);
  return best == 1 ? 0 : best;
}

Result convolution(Rewriter& graph, const Node& node, Precision precision) {
  const Dims shape = graph.dims(node.inputs[1]);
  const int64_t groups = wholes_of(node, "groups")[0];
  if (ir::count_of(shape) == 0) return {};
  const int64_t packed_groups = shape[0] == groups && shape[1] == 1 ? 1 : groups;
  const bool is_narrow = precision == Precision::kBfloat16 && shape[1] % 2 == 0;
  const int64_t tile = is_narrow ? 0 : winograd_tile(graph, node);
  ir::Ports ports = node.ports();
  ports[0] = {with_channels_last(graph, node.inputs[0])};
  ports[1] = {graph.emit("PackWeights",
                         {{graph.reshape(node.inputs[1], {packed_groups, shape[0] / packed_groups,
                                                          shape[1], shape[2] * shape[3]})}},
                         {{"tile", tile}, {"to", is_narrow ? "bfloat16" : "float32"}})};
  ir::Settings settings = settings_of(node);
  settings.emplace_back("plain_shape", shape);
  settings.emplace_back("tile", tile);
  return graph.emit("ConvNhwc", ports, settings);
}

int64_t moved(int64_t axis) { return kToFirst[ops::axis_in(axis, 4)]; }

// Of the first `data_ports` ports, the channels go last.
ValueId emit_last(Rewriter& graph, const Node& node, size_t data_ports,
                  const ir::Settings& changes = {}) {
  ir::Ports ports = node.ports();
  for (size_t port = 0; port < data_ports; ++port) {
    for (ValueId& input : ports[port]) input = with_channels_last(graph, input);
  }
  if (is(node, "Pad")) {
    const ValueId order = graph.constant(ir::Array::of_wholes({0, 2, 3, 1, 4, 6, 7, 5}));
    ports[1] = {graph.emit("Gather", {ports[1], {order}})};
  }
  return graph.emit_like(node, ports, changes);
}

Dims moved_axes(Dims axes) {
  for (int64_t& axis : axes) axis = moved(axis);
  return axes;
}

// For a node that suits either layout, and has an input whose channels are last.
Result followed(Rewriter& graph, const Node& node) {
  if (node.op->has(ir::kElementwise) && node.op->reference)
    return emit_last(graph, node, node.input_counts.size());
  if (is(node, "Pad")) return emit_last(graph, node, 1);
  if (is(node, "Concat") || is(node, "Split") || is(node, "Resize"))
    return emit_last(graph, node, 1, {{"axis", moved(wholes_of(node, "axis")[0])}});
  for (const char* name : {"Slice", "ReduceMean", "ReduceSum", "ReduceMax"}) {
    if (is(node, name) && !wholes_of(node, "axes").empty())
      return emit_last(graph, node, 1, {{"axes", moved_axes(wholes_of(node, "axes"))}});
  }
  return {};
}

// The result with its channels last.
Result turned(Rewriter& graph, const Node& node, Precision precision) {
  const bool is_float = graph.is_float(node.outputs[0]);
  if (is_float && is(node, "Conv")) return convolution(graph, node, precision);
  if (is_float && (is(node, "MaxPool") || is(node, "AveragePool"))) {
    ir::Settings settings = settings_of(node);
    settings.emplace_back("averages", is(node, "AveragePool"));
    return graph.emit("PoolNhwc", {{with_channels_last(graph, node.inputs[0])}}, settings);
  }
  const bool follows =
      std::ranges::any_of(node.inputs, [&](ValueId id) { return comes_from_last(graph, id); });
  return follows ? followed(graph, node) : Result();
}

// Where the answer needs no layout, no transpose is left just for it.
Result without_layout(Rewriter& graph, const Node& node) {
  if (node.inputs.empty() || !comes_from_last(graph, node.inputs[0])) return {};
  if (is(node, "Transpose")) return graph.transpose(node.inputs[0], graph.axes_of(node));
  if (is(node, "Shape"))
    return graph.emit(
        "Gather", {{emit_last(graph, node, 1)}, {graph.constant(ir::Array::of_wholes(kToFirst))}});
  if (!is(node, "ReduceMean") || graph.rank(node.outputs[0]) != 2) return {};
  const Dims axes = moved_axes(wholes_of(node, "axes"));
  return axes == Dims{1, 2} || axes == Dims{2, 1} ? emit_last(graph, node, 1, {{"axes", axes}})
                                                  : Result();
}

// Signals of batch, channels and length are convolved as images of one row.
const Dims kRowAxis = {2};

// The image, with its channels last, that a signal is squeezed from.
Result image_behind(const Rewriter& graph, ValueId signal) {
  const Node* squeeze = graph.source(signal, "Squeeze");
  if (squeeze == nullptr || wholes_of(*squeeze, "axes") != kRowAxis ||
      !comes_from_last(graph, squeeze->inputs[0]))
    return {};
  return graph.source(squeeze->inputs[0], "Transpose")->inputs[0];
}

// For a node between two such convolutions.
Result on_signals(Rewriter& graph, const Node& node) {
  if (std::ranges::none_of(node.inputs,
                           [&](ValueId id) { return image_behind(graph, id).has_value(); }))
    return {};
  const Result first = image_behind(graph, node.inputs[0]);
  if (is(node, "Unsqueeze") && wholes_of(node, "axes") == kRowAxis)
    return graph.transpose(*first, kToFirst);
  if (is(node, "Transpose") && graph.axes_of(node) == Dims{0, 2, 1})
    return graph.emit("Squeeze", {{*first}}, {{"axes", Dims{1}}});
  if (!node.op->has(ir::kElementwise) || !node.op->reference || graph.rank(node.outputs[0]) != 3)
    return {};
  ir::Ports ports = node.ports();
  for (auto& port : ports) {
    const Result image = image_behind(graph, port[0]);
    if (!image && graph.rank(port[0]) > 0)
      port[0] = graph.emit("Unsqueeze", {port}, {{"axes", Dims{-2}}});
    port[0] = image ? *image : with_channels_last(graph, port[0]);
  }
  return graph.emit("Squeeze", {{graph.transpose(graph.emit_like(node, ports), kToFirst)}},
                    {{"axes", kRowAxis}});
}

}  // namespace

void put_channels_last(ir::Graph& graph, Precision precision) {
  Rewriter::run(graph, [&](Rewriter& rewriter, const Node& node) -> Result {
    if (const Result plain = without_layout(rewriter, node)) return plain;
    if (const Result signal = on_signals(rewriter, node)) return signal;
    const Result first =
        rewriter.rank(node.outputs[0]) == 4 ? turned(rewriter, node, precision) : Result();
    if (!first) return {};
    for (size_t i = 1; i < node.outputs.size(); ++i)
      rewriter.replace(node.outputs[i], rewriter.transpose(*first + i, kToFirst));
    return rewriter.transpose(*first, kToFirst);
  });
}

}  // namespace opwright::passes
