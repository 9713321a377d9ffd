// A step is a layer, a layer with its residual, or a whole block: x + layer(...(layer(x))).
#include <algorithm>

#include "aot/helium/tiling.h"
#include "firmware/kernels/bytes.h"
#include "firmware/window.h"

namespace opwright::aot::helium {
namespace {

using namespace firmware;

constexpr size_t kMostLayers = std::extent_v<decltype(ow_block::layers)>;
// A block takes a few more instructions than its layers, and its inner tensors cannot be observed.
constexpr int64_t kLeastSavedBytes = 4096;

struct Fusion {
  std::vector<Layer> layers;
  std::optional<Residual> residual;
};

int32_t kept_rows_of(const ow_window& window) {
  return std::min(reach_of(window.y), window.y.input);
}
int64_t input_row_bytes(const ow_window& window) { return window.x.input * window.input_channels; }

bool is_convolution(const Operation& operation) {
  return operation.key() == "CONV_2D" || operation.key() == "DEPTHWISE_CONV_2D";
}

// The block that starts at the operation, if taking turns saves enough memory.
std::optional<Fusion> block_at(Operation& first, const Layer& layer) {
  Fusion block = {{layer}};
  int64_t largest = 0;
  int64_t kept = 0;
  try {
    for (Operation* last = &first; !block.residual; block.residual = residual_of(*last)) {
      Operation* next = last->follower();
      if (block.layers.size() == kMostLayers || next == nullptr || !is_convolution(*last) ||
          !is_convolution(*next) || next->outputs().size() != 1 || !is_plain_int8_layer(*next))
        return {};
      const ow_window& window = block.layers.emplace_back(layer_of(*next)).window;
      largest = std::max(largest, last->output().count());
      kept += kept_rows_of(window) * input_row_bytes(window);
      last = next;
    }
  } catch (const Error&) {
    return {};  // the follower's own lowering reports it, under its own name
  }
  const Tensor& input = first.input(0);
  if (block.residual->operand.buffer != input.buffer ||
      block.residual->operand.dims() != input.dims() || largest - kept < kLeastSavedBytes)
    return {};
  return block;
}

// A block's rows are as long in its output as in its input.
size_t lead_of_block(const std::vector<Layer>& layers) {
  const ow_window& first = layers[0].window;
  int64_t lead = 0;
  for (int64_t written = 1; written <= first.y.input; ++written) {
    int64_t done = written;
    for (size_t i = layers.size() - 1; i > 0 && done > 0; --i) {
      const ow_axis& y = layers[i].window.y;
      done = std::clamp<int64_t>((done - 1) * y.stride - y.before + reach_of(y), 0, y.input);
    }
    lead = std::max(lead, written - std::max<int64_t>(done * first.y.stride - first.y.before, 0));
  }
  return lead * input_row_bytes(first);
}

std::string define_stages(Operation& operation, size_t count, std::string_view stages) {
  const bool is_block = count > 1;
  return define_once(operation, is_block ? "block" : "layer", [&](std::string_view name) {
    return fmt::format(
        "inline void {}(\n"
        "    const {}* tiling, const int8_t* input, const uint32_t* stream,\n"
        "    const int8_t* residual, int8_t* output, int8_t* scratch) {{\n"
        "  static const ow_stage stages[] = {{{}}};\n"
        "  ow_run_stages({}, input, stream, residual, output, scratch, stages, {});\n"
        "}}\n",
        name, is_block ? "ow_block" : "ow_tiling", stages, is_block ? "tiling->layers" : "tiling",
        count - 1);
  });
}

void call_stages(Operation& operation, const std::vector<TiledLayer>& layers,
                 const std::optional<Residual>& residual) {
  const bool is_block = layers.size() > 1;
  ow_block block = {};
  Stream stream;
  std::string stages;
  size_t scratch = 0;
  for (const TiledLayer& layer : layers)
    scratch = std::max(scratch, layer.strip_bytes() + layer.sums_bytes());
  for (size_t i = 0; i < layers.size(); ++i) {
    const size_t first_word = stream.words().size();
    const std::string gather = layers[i].define_strip_filler(operation);
    const std::string filter = layers[i].define_filter(operation, stream);
    const bool adds = residual && i + 1 == layers.size();
    stages += fmt::format("\n      {{{}, {}, {}, {}}},", gather, filter,
                          adds ? define_add(operation, residual->sum) : "NULL", first_word);
    ow_tiling& tiling = block.layers[i] = layers[i].tiling(stream.words().size() - first_word);
    tiling.sums_offset = static_cast<int32_t>(layers[i].strip_bytes());
    if (i == 0) continue;
    tiling.kept_rows = kept_rows_of(tiling.window);
    tiling.rows_offset = static_cast<int32_t>(scratch);
    scratch += tiling.kept_rows * input_row_bytes(tiling.window);
  }
  const Kernel kernel = {define_stages(operation, layers.size(), stages)};
  const std::vector<Argument> arguments = {
      in(operation.input(0)), in(operation.constant("stream", stream.words())),
      in(residual ? residual->operand : Tensor()),
      out(residual ? residual->output : operation.output()),
      out(scratch > 0 ? operation.scratch(scratch) : Tensor())};
  if (is_block) return operation.call(kernel, block, arguments);
  operation.call(kernel, block.layers[0], arguments);
}

void call_run(Operation& operation, const TiledLayer& layer, int32_t pixels) {
  Stream stream;
  const Kernel kernel = {layer.define_filter(operation, stream)};
  operation.call(kernel, ow_length{pixels},
                 {in(operation.input(0)), in(operation.constant("stream", stream.words())),
                  out(operation.output())});
}

}  // namespace

bool lower_layer(Operation& operation) {
  if (!is_plain_int8_layer(operation)) return false;
  Layer first = layer_of(operation);
  std::optional<Fusion> block = block_at(operation, first);
  if (!block) first.window = flattened(lengthwise(first.window));
  const auto [layers, residual] =
      block ? *std::move(block) : Fusion{{std::move(first)}, residual_of(operation)};

  std::vector<TiledLayer> tiled;
  Operation* each = &operation;
  for (const Layer& layer : layers) {
    tiled.emplace_back(layer, residual && &layer == &layers.back());
    operation.count_multiplies(layer.multiplies());
    if (!residual) break;
    each->absorb_follower();
    each = each->follower();
  }
  if (tiled.size() == 1 && tiled[0].is_one_run()) {
    call_run(operation, tiled[0], layers[0].window.x.output);
  } else {
    call_stages(operation, tiled, residual);
  }
  const Tensor& input = operation.input(0);
  operation.may_trail(input, layers.size() > 1 ? lead_of_block(layers) : tiled[0].lead());
  if (residual && residual->operand.buffer != input.buffer)
    operation.may_overwrite(residual->operand);
  return true;
}

}  // namespace opwright::aot::helium
