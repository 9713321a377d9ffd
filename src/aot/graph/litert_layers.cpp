#include "aot/graph/litert_layers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "aot/graph/node_writer.h"
#include "firmware/quantisation.h"
#include "ir/evaluate.h"
#include "ir/node_call.h"
#include "ops/builtins.h"
#include "ops/layers.h"
#include "passes/rewriter.h"

namespace opwright::aot {
namespace {

using ir::Dims;
using ir::ValueId;

constexpr const char* kFused = "fused_activation_function";

// The nodes that take the place of one.
class Replacement : NodeWriter {
 public:
  Replacement(ir::Graph& graph, const ir::Node& old) : NodeWriter(graph, old) {}

  // Appends them to the graph.
  void write() {
    if (passes::is(old_, "Linear")) {
      dense_layer();
    } else if (passes::is(old_, "ConvNhwc")) {
      convolution();
    } else if (passes::is(old_, "PoolNhwc")) {
      pool();
    } else if (passes::is(old_, "MatMul")) {
      product();
    } else if (passes::is(old_, "Softmax")) {
      softmax("SOFTMAX", {{"beta", 1.0}});
    } else if (passes::is(old_, "LogSoftmax")) {
      softmax("LOG_SOFTMAX", {});
    } else {
      return graph_.nodes.push_back(old_);
    }
    graph_.nodes.back().outputs = old_.outputs;
  }

 private:
  ValueId transpose(ValueId id, const Dims& axes) {
    return builtin("Transpose", {{id}}, {{"axes", axes}});
  }

  // What the operator's own definition reads of the old node.
  template <typename Read>
  auto read(Read from) const {
    std::vector<ow_tensor> tensors;
    for (const ValueId id : old_.inputs) tensors.push_back(graph_.values[id].view());
    return from(ops::Arguments{ir::NodeCall(old_, tensors).call()});
  }

  ValueId unpacked(const ops::Packing& packing, const Dims& dims, const Dims& axes) {
    const ir::Value& packed = graph_.values[old_.inputs[ops::kWeights]];
    if (!packed.data) fail(OW_UNSUPPORTED, "its weights must be constants");
    ir::Array plain = ops::unpack(packing, packed.view());
    plain.type.dims = dims;
    const ir::Node turn = make_node(ops::all_operators().at("Transpose"), {{0}}, {{"axes", axes}});
    return graph_.add_value(evaluate(turn, std::span(&plain, 1))[0], old_.name + " weights");
  }

  static int64_t fused_form_of(const ops::Finish& finish) {
    if (finish.lowest == 0 && finish.highest == INFINITY) return firmware::kRelu;
    if (finish.lowest == 0 && finish.highest == 6) return firmware::kRelu6;
    return finish.lowest == -1 && finish.highest == 1 ? firmware::kReluMinusOneToOne
                                                      : firmware::kNoActivation;
  }

  void layer(std::string key, ValueId weights, ir::Settings options, const ir::Type& product,
             const ops::Finish& finish) {
    const ir::Ports ports = old_.ports();
    const std::vector<ValueId>& residual = ports[ops::kResidual];
    const int64_t fused = fused_form_of(finish);
    std::vector<ValueId> inputs = {ports[ops::kInput][0], weights};
    inputs.insert(inputs.end(), ports[ops::kBias].begin(), ports[ops::kBias].end());
    options.emplace_back(kFused, residual.empty() ? fused : firmware::kNoActivation);
    ValueId y = litert(std::move(key), inputs, options, product);
    if (!residual.empty())
      y = litert("ADD", {y, residual[0]}, {{kFused, fused}}, type_of(old_.outputs[0]));
    for (const auto& [name, bound] : {std::pair("Max", finish.lowest), {"Min", finish.highest}}) {
      if (fused == firmware::kNoActivation && std::isfinite(bound))
        y = builtin(name, {{y}, {graph_.add_value(ir::Array::of_number(OW_DTYPE_FLOAT32, bound))}});
    }
    if (!finish.activation.empty()) builtin(finish.activation, {{y}});
  }

  void dense_layer() {
    const auto linear = read([](const ops::Arguments& given) { return ops::Linear(given); });
    ValueId weights = old_.inputs[ops::kWeights];
    if (linear.is_packed) {
      weights = unpacked({1, linear.outputs, linear.inputs, 1, 0, OW_DTYPE_FLOAT32},
                         {linear.outputs, linear.inputs}, {0, 1});
    } else if (!linear.is_transposed) {
      weights = transpose(weights, {1, 0});
    }
    layer("FULLY_CONNECTED", weights, {}, linear.product, linear.finish);
  }

  static ir::Settings options_of(const ops::Window& window) {
    constexpr int64_t kValidPadding = 1;
    const auto behind = [](const ops::WindowAxis& axis) {
      return std::max<int64_t>(axis.source(axis.output - 1, axis.taps - 1) + 1 - axis.input, 0);
    };
    const auto& [y, x] = window;
    return {{"padding", kValidPadding},
            {"pads", Dims{y.padding, behind(y), x.padding, behind(x)}},
            {"stride_h", y.stride},
            {"stride_w", x.stride},
            {"dilation_h_factor", y.dilation},
            {"dilation_w_factor", x.dilation}};
  }

  void convolution() {
    const auto conv = read([](const ops::Arguments& given) { return ops::ConvNhwc(given); });
    const bool is_depthwise = conv.groups > 1 && conv.inputs == 1;
    const ValueId weights =
        unpacked(conv.packing(OW_DTYPE_FLOAT32), passes::wholes_of(old_, "plain_shape"),
                 is_depthwise ? Dims{1, 2, 3, 0} : Dims{0, 2, 3, 1});
    layer(is_depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", weights, options_of(conv.window),
          conv.product, conv.finish);
  }

  void pool() {
    const ops::Window window = read([&](const ops::Arguments& given) {
      return ops::Window(given, passes::wholes_of(old_, "size"), ops::Channels::kLast);
    });
    for (const ops::WindowAxis& axis : {window.rows, window.columns}) {
      if (axis.dilation > 1 && axis.taps > 1) fail(OW_UNSUPPORTED, "a pool cannot be dilated");
      if (axis.padding >= axis.taps || axis.source(axis.output - 1, 0) >= axis.input)
        fail(OW_UNSUPPORTED, "a window of the pool lies wholly in its padding");
    }
    ir::Settings options = options_of(window);
    options.insert(options.end(), {{"filter_height", window.rows.taps},
                                   {"filter_width", window.columns.taps},
                                   {kFused, int64_t{firmware::kNoActivation}}});
    litert(passes::wholes_of(old_, "averages")[0] != 0 ? "AVERAGE_POOL_2D" : "MAX_POOL_2D",
           old_.inputs, options, type_of(old_.outputs[0]));
  }

  // A vector becomes a row on the left, and a column on the right.
  void product() {
    Dims left = type_of(old_.inputs[0]).dims;
    Dims right = type_of(old_.inputs[1]).dims;
    const ir::Type stated = type_of(old_.outputs[0]);
    ir::Type result = stated;
    if (right.size() == 1) {
      right.push_back(1);
      result.dims.push_back(1);
    }
    if (left.size() == 1) {
      left.insert(left.begin(), 1);
      result.dims.insert(result.dims.end() - 1, 1);
    }
    const std::vector factors = {reshape(old_.inputs[0], left), reshape(old_.inputs[1], right)};
    reshape(litert("BATCH_MATMUL", factors, {{"adj_x", 0}, {"adj_y", 0}}, result), stated.dims);
  }

  // LiteRT's goes along the last axis.
  void softmax(std::string key, const ir::Settings& options) {
    ValueId x = old_.inputs[0];
    Dims axes(type_of(x).dims.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[ops::axis_in(passes::wholes_of(old_, "axis")[0], axes.size())], axes.back());
    const bool is_last = std::ranges::is_sorted(axes);
    if (!is_last) x = transpose(x, axes);
    const ValueId y = litert(std::move(key), {x}, options, type_of(x));
    if (!is_last) transpose(y, axes);
  }
};

}  // namespace

void use_litert_layers(ir::Graph& graph) {
  for (const ir::Node& node : std::exchange(graph.nodes, {}))
    at_node(node, [&] { Replacement(graph, node).write(); });
}

}  // namespace opwright::aot
