#include "aot/graph/zero_filters.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "firmware/interpreter.h"
#include "firmware/layer.h"
#include "firmware/lower.h"
#include "firmware/lowerings.h"
#include "firmware/window.h"

namespace opwright::aot {
namespace {

using namespace firmware;

// Some dead channels stay, so that kernels work on whole vectors.
constexpr int64_t kChannelStep = 16;

// A layer that mixes channels, any depthwise ones, and the next that mixes them. Each alone reads
// the one before.
using Chain = std::vector<ir::Node*>;

bool is_depthwise(const ir::Node& node) { return node.op->name == "DEPTHWISE_CONV_2D"; }

bool has_bias(const ir::Graph& graph, const ir::Node& node) {
  return node.inputs.size() > 2 && graph.values[node.inputs[2]].data;
}

bool is_int8_layer(const ir::Graph& graph, const ir::Node& node) {
  const std::string& key = node.op->name;
  if ((key != "CONV_2D" && key != "FULLY_CONNECTED" && !is_depthwise(node)) ||
      !node.op->has(ir::kPure) || node.inputs.size() < 2 || node.outputs.size() != 1)
    return false;
  const ir::Value& weights = graph.values[node.inputs[1]];
  return weights.data && weights.type.dtype == OW_DTYPE_INT8 &&
         graph.values[node.inputs[0]].type.dtype == OW_DTYPE_INT8;
}

// Null for a result of the graph, and for what several read.
std::vector<ir::Node*> sole_readers(ir::Graph& graph) {
  std::vector<ir::Node*> readers(graph.values.size());
  std::vector<int> counts(graph.values.size());
  const auto count = [&](ir::ValueId id, ir::Node* reader) {
    readers[id] = counts[id]++ == 0 ? reader : nullptr;
  };
  for (ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.inputs) count(id, &node);
    for (const ir::ValueId id : node.after) count(id, nullptr);
  }
  for (const ir::ValueId id : graph.results()) count(id, nullptr);
  return readers;
}

std::vector<Chain> chains_in(ir::Graph& graph) {
  const std::vector<ir::Node*> readers = sole_readers(graph);
  std::vector<Chain> chains;
  for (ir::Node& first : graph.nodes) {
    if (!is_int8_layer(graph, first) || is_depthwise(first)) continue;
    for (Chain chain = {&first};;) {
      ir::Node* next = readers[chain.back()->outputs[0]];
      if (next == nullptr || !is_int8_layer(graph, *next) ||
          next->inputs[0] != chain.back()->outputs[0])
        break;
      chain.push_back(next);
      if (is_depthwise(*next)) continue;
      chains.push_back(std::move(chain));
      break;
    }
  }
  return chains;
}

// The chain as a graph whose output is what its last layer reads.
ir::Graph graph_of(const ir::Graph& graph, const Chain& chain) {
  ir::Graph alone;
  const auto copy = [&](ir::ValueId id) { return alone.add_value(graph.values[id]); };
  ir::ValueId carried = copy(chain[0]->inputs[0]);
  alone.values[carried].data = nullptr;
  alone.inputs = {carried};
  for (const ir::Node* original : chain) {
    ir::Node& node = alone.nodes.emplace_back(*original);
    node.after.clear();
    node.inputs[0] = carried;
    alone.outputs = {carried};
    std::transform(node.inputs.begin() + 1, node.inputs.end(), node.inputs.begin() + 1, copy);
    carried = node.outputs[0] = copy(node.outputs[0]);
  }
  return alone;
}

// None unless the layers are valid, and pass the same channels along.
std::vector<Layer> layers_of(const ir::Graph& alone) {
  std::vector<Layer> layers;
  const Lowering describe = [&](Operation& operation) {
    if (is_plain_int8_layer(operation)) layers.push_back(layer_of(operation));
  };
  Lowerings lowerings;
  for (const ir::Node& node : alone.nodes) lowerings[node.op->name] = describe;
  try {
    lower(alone, lowerings);
  } catch (const Error&) {
    return {};  // lowering the whole graph reports it
  }
  if (layers.size() != alone.nodes.size() || layers[0].groups > 1 || layers.back().groups > 1)
    return {};
  for (size_t i = 1; i < layers.size(); ++i) {
    const int32_t channels = layers[0].window.output_channels;
    if (layers[i - 1].window.output_channels != channels ||
        layers[i].window.input_channels != channels)
      return {};
  }
  return layers;
}

// For each index along the first or the last axis of the weights, whether all are zero there.
std::vector<bool> zero_slices(const Layer& layer, int64_t slices, bool is_last_axis) {
  std::vector<bool> is_zero(slices, true);
  for (int64_t i = 0; i < std::ssize(layer.weights); ++i) {
    if (layer.weights[i] != 0) is_zero[is_last_axis ? i % slices : i / layer.depth()] = false;
  }
  return is_zero;
}

// For each channel that the last layer reads, its value if that is always and everywhere the same.
// Behind a zero filter a channel does not depend on the input, so one run finds it.
std::vector<std::optional<int32_t>> constant_channels(const ir::Graph& alone,
                                                      const std::vector<Layer>& layers) {
  const int32_t channels = layers[0].window.output_channels;
  std::vector<bool> is_fixed(channels);
  for (const Layer& layer : std::span(layers).first(layers.size() - 1)) {
    const std::vector<bool> is_zero = zero_slices(layer, channels, layer.is_depthwise);
    for (int32_t i = 0; i < channels; ++i) is_fixed[i] = is_fixed[i] || is_zero[i];
  }
  std::vector<std::optional<int32_t>> constants(channels);
  if (std::ranges::count(is_fixed, true) == 0) return constants;
  Program program = lower(alone, portable_lowerings());
  plan(program);
  Interpreter interpreter(std::move(program));
  interpreter.run();
  const Port& port = interpreter.program().outputs[0];
  const std::span values(static_cast<const int8_t*>(interpreter.data(port.buffer)),
                         port.type.bytes());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != values[i % channels]) is_fixed[i % channels] = false;
  }
  for (int32_t i = 0; i < channels; ++i) {
    if (is_fixed[i]) constants[i] = values[i];
  }
  return constants;
}

// A new value that has only those indices along the axis.
ir::ValueId select(ir::Graph& graph, ir::ValueId id, bool is_last_axis, const ir::Dims& kept) {
  const ir::Value old = graph.values[id];
  ir::Array array = {old.type};
  const int64_t axis = is_last_axis ? std::ssize(old.type.dims) - 1 : 0;
  const int64_t length = std::exchange(array.type.dims[axis], std::ssize(kept));
  if (const auto& all = old.type.quantisation;
      old.data && all && all->axis == axis && std::ssize(all->scales) == length) {
    ir::Quantisation some = {{}, {}, all->axis};
    for (const int64_t index : kept) {
      some.scales.push_back(all->scales[index]);
      some.zero_points.push_back(all->zero_points[index % all->zero_points.size()]);
    }
    array.type.quantisation = std::make_shared<const ir::Quantisation>(std::move(some));
  }
  if (old.data) {
    array = ir::Array::make(array.type);
    const size_t piece =
        is_last_axis ? ow_dtype_bits(old.type.dtype) / 8 : old.type.bytes() / length;
    for (size_t i = 0; i < array.type.bytes() / piece; ++i) {
      const size_t from = i / kept.size() * length + kept[i % kept.size()];
      std::memcpy(static_cast<char*>(array.data.get()) + i * piece,
                  static_cast<const char*>(old.data.get()) + from * piece, piece);
    }
  }
  return graph.add_value(std::move(array), old.name);
}

// `offsets` are, for each input channel that goes, its distance from the zero point.
void add_to_bias(ir::Graph& graph, ir::Node& node, const Layer& layer, const ir::Dims& offsets) {
  ir::Dims sums = layer.biases;
  for (int64_t i = 0; i < std::ssize(layer.weights); ++i)
    sums[i / layer.depth()] += layer.weights[i] * offsets[i % offsets.size()];
  if (sums == layer.biases) return;
  const std::vector<int32_t> biases(sums.begin(), sums.end());
  const ir::Value old = graph.values[node.inputs[2]];
  node.inputs[2] =
      graph.add_value({old.type, ir::Array::copy_of(old.type.view(biases.data())).data}, old.name);
}

void keep_channels(ir::Graph& graph, const Chain& chain, const ir::Dims& kept) {
  for (size_t i = 0; i + 1 < chain.size(); ++i) {
    ir::Node& node = *chain[i];
    node.inputs[1] = select(graph, node.inputs[1], is_depthwise(node), kept);
    if (has_bias(graph, node)) node.inputs[2] = select(graph, node.inputs[2], true, kept);
    chain[i + 1]->inputs[0] = node.outputs[0] = select(graph, node.outputs[0], true, kept);
  }
  chain.back()->inputs[1] = select(graph, chain.back()->inputs[1], true, kept);
}

void fold(ir::Graph& graph, const Chain& chain) {
  const ir::Graph alone = graph_of(graph, chain);
  const std::vector<Layer> layers = layers_of(alone);
  if (layers.empty()) return;
  const Layer& last = layers.back();
  const int32_t channels = last.window.input_channels;
  const auto has_odd_bias = [&](const ir::Node* node) {
    return has_bias(graph, *node) && graph.values[node->inputs[2]].type.dims.size() != 1;
  };
  if (channels <= kChannelStep || std::ranges::any_of(chain, has_odd_bias)) return;

  // Padding stands for zero, so any other constant would count less at the borders.
  const bool takes_constants =
      has_bias(graph, *chain.back()) && !is_padded(last.window.y) && !is_padded(last.window.x);
  const std::vector<std::optional<int32_t>> constants = constant_channels(alone, layers);
  std::vector<bool> is_dead = zero_slices(last, channels, true);
  for (int32_t i = 0; i < channels; ++i) {
    if (constants[i] && (takes_constants || constants[i] == last.input_zero_point))
      is_dead[i] = true;
  }
  const int64_t live = std::ranges::count(is_dead, false);
  int64_t spared = live == 0 ? kChannelStep : (kChannelStep - live % kChannelStep) % kChannelStep;
  ir::Dims kept;
  ir::Dims offsets(channels);
  for (int32_t i = 0; i < channels; ++i) {
    if (!is_dead[i] || spared-- > 0) {
      kept.push_back(i);
    } else {
      offsets[i] = constants[i].value_or(last.input_zero_point) - last.input_zero_point;
    }
  }
  if (std::ssize(kept) == channels) return;
  add_to_bias(graph, *chain.back(), last, offsets);
  keep_channels(graph, chain, kept);
}

}  // namespace

void fold_zero_filters(ir::Graph& graph) {
  for (const Chain& chain : chains_in(graph)) fold(graph, chain);
}

}  // namespace opwright::aot
