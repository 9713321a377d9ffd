#include "ops/layers.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/node_call.h"
#include "ir/settings.h"
#include "ops/define.h"

namespace opwright::ops {
namespace {

using ir::Array;

const Dims kToChannelsFirst = {0, 3, 1, 2};
const Dims kToChannelsLast = {0, 2, 3, 1};

Array array_of(const ow_tensor& tensor, bool has_values = true) {
  if (!has_values) return {Type::of(tensor)};
  if (tensor.data == nullptr) return Array::make(Type::of(tensor));  // an empty one
  return {Type::of(tensor), {std::shared_ptr<void>(), tensor.data}};
}

// Only the type, where an input has no values.
Array apply(const char* name, const std::vector<Array>& inputs, const ir::Settings& settings = {}) {
  const ir::Node node =
      make_node(all_operators().at(name), ir::Ports(inputs.size(), {0}), settings);
  std::vector<ow_tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Array& input : inputs) tensors.push_back(input.view());
  if (std::ranges::count(inputs, nullptr, &Array::data) > 0)
    return {infer_outputs(node, std::move(tensors))[0]};
  return evaluate(node, inputs)[0];
}

Array number(double value) { return Array::of_number(OW_DTYPE_FLOAT32, value); }
Dims list_of(std::span<const int64_t> values) { return {values.begin(), values.end()}; }
Array transposed(const Array& x, const Dims& axes) {
  return apply("Transpose", {x}, {{"axes", axes}});
}

ir::Settings window_settings(const Arguments& given, ir::Setting last) {
  return {{"strides", list_of(given.integers(0))},
          {"pads", list_of(given.integers(1))},
          {"dilations", list_of(given.integers(2))},
          std::move(last)};
}

std::vector<ir::Attribute> with_finish(std::vector<ir::Attribute> attributes) {
  static constexpr double kBounds[] = {-INFINITY, INFINITY};
  attributes.push_back({"lowest", false, {OW_VALUE_FLOAT, 1, kBounds}});
  attributes.push_back({"highest", false, {OW_VALUE_FLOAT, 1, kBounds + 1}});
  attributes.push_back(optional_text("activation", ""));
  return attributes;
}

std::vector<ir::Port> layer_ports() {
  return {{"x"}, {"weights"}, {"bias", OW_OPTIONAL}, {"residual", OW_OPTIONAL}};
}

Types finished_type(const Arguments& given, Type product) {
  if (given.has(kBias))
    require_type(given[kBias], {product.dtype, {product.dims.back()}}, "the bias");
  if (given.has(kResidual)) {
    require_type(given[kResidual], {product.dtype, given.type(kResidual).dims}, "the residual");
    product.dims = broadcast(product.dims, dims_of(given[kResidual]));
  }
  return {product};
}

void write_finished(const Arguments& given, const Finish& finish, Array y) {
  for (const size_t port : {kBias, kResidual}) {
    if (given.has(port)) y = apply("Add", {y, array_of(given[port])});
  }
  y = apply("Min", {apply("Max", {y, number(finish.lowest)}), number(finish.highest)});
  if (!finish.activation.empty()) y = apply(std::string(finish.activation).c_str(), {y});
  gather(y.view(), given.output().data);
}

Definition linear() {
  const auto reference = [](const Arguments& given) {
    const Linear layer(given);
    Array weights = array_of(given[kWeights]);
    if (layer.is_packed) {
      weights = unpack({1, layer.outputs, layer.inputs, 1, 0, weights.type.dtype}, given[kWeights]);
      weights.type.dims = {layer.outputs, layer.inputs};
    }
    if (layer.is_packed || layer.is_transposed) weights = transposed(weights, {1, 0});
    write_finished(given, layer.finish, apply("MatMul", {array_of(given[kInput]), weights}));
  };
  return {
      .name = "Linear",
      .inputs = layer_ports(),
      .attributes =
          with_finish({required("inputs", OW_VALUE_INT), required("outputs", OW_VALUE_INT),
                       optional<false>("is_transposed")}),
      .infer = [](const Arguments& given) { return finished_type(given, Linear(given).product); },
      .reference = reference};
}

Definition convolution() {
  const auto reference = [](const Arguments& given) {
    const ConvNhwc layer(given);
    Array weights = unpack(layer.packing(given[kWeights].dtype), given[kWeights]);
    weights.type.dims = {layer.groups * layer.outputs, layer.inputs, layer.window.rows.taps,
                         layer.window.columns.taps};
    const Array y = apply("Conv", {transposed(array_of(given[kInput]), kToChannelsFirst), weights},
                          window_settings(given, {"groups", layer.groups}));
    write_finished(given, layer.finish, transposed(y, kToChannelsLast));
  };
  return {
      .name = "ConvNhwc",
      .inputs = layer_ports(),
      .attributes = with_finish({optional_integers("strides"), optional_integers("pads"),
                                 optional_integers("dilations"), required("groups", OW_VALUE_INT),
                                 required("plain_shape", OW_VALUE_INTS), optional<0>("tile")}),
      .infer = [](const Arguments& given) { return finished_type(given, ConvNhwc(given).product); },
      .reference = reference};
}

// `steps` gives the output from the inputs, which have their values only for the reference.
Definition in_steps(Definition definition,
                    Array (*steps)(const Arguments&, const std::vector<Array>&)) {
  const auto run = [steps, ports = definition.inputs.size()](const Arguments& given,
                                                             bool has_values) {
    std::vector<Array> inputs;
    for (size_t port = 0; port < ports && given.has(port); ++port) {
      require_type(given[port], {OW_DTYPE_FLOAT32, given.type(port).dims}, "an input");
      inputs.push_back(array_of(given[port], has_values));
    }
    return steps(given, inputs);
  };
  definition.infer = [run](const Arguments& given) { return Types{run(given, false).type}; };
  definition.reference = [run](const Arguments& given) {
    gather(run(given, true).view(), given.output().data);
  };
  return definition;
}

Array pool(const Arguments& given, const std::vector<Array>& inputs) {
  const Array y =
      apply(given.flag(4) ? "AveragePool" : "MaxPool", {transposed(inputs[0], kToChannelsFirst)},
            window_settings(given, {"size", list_of(given.integers(3))}));
  return transposed(y, kToChannelsLast);
}

Array attend(const Arguments& given, const std::vector<Array>& inputs) {
  const auto turned = [&](const Array& x, size_t attribute) {
    if (given.integers(attribute).size() != inputs[0].type.dims.size() || x.type.dims.size() < 2)
      refuse("its inputs must be matrices, all of one rank");
    return transposed(x, list_of(given.integers(attribute)));
  };
  Array scores = apply("MatMul", {turned(inputs[0], kQueryAxes), turned(inputs[1], kKeyAxes)});
  scores = apply("Mul", {scores, number(given.real(kScale))});
  Array weights =
      apply("Softmax", {inputs.size() > 3 ? apply("Add", {scores, inputs[3]}) : scores});
  if (given.flag(kZeroesNan) && weights.data)
    weights = apply("Where", {apply("Equal", {weights, weights}), weights, number(0)});
  return turned(apply("MatMul", {weights, turned(inputs[2], kValueAxes)}), kResultAxes);
}

}  // namespace

Finish::Finish(const Arguments& given, size_t first_attribute)
    : lowest(given.real(first_attribute)),
      highest(given.real(first_attribute + 1)),
      activation(given.text(first_attribute + 2)) {
  if (!activation.empty() && std::ranges::count(kActivations, activation) == 0)
    refuse("'{}' is no activation", activation);
}

Linear::Linear(const Arguments& given)
    : finish(given, 3),
      inputs(given.integer(0)),
      outputs(given.integer(1)),
      is_packed(given[kWeights].rank != 2),
      is_transposed(given.flag(2)),
      product{OW_DTYPE_FLOAT32, Dims(std::max(given[kInput].rank, 1U), kUnknown)} {
  const Packing packing(1, outputs, inputs, 1, 0,
                        is_packed ? given[kWeights].dtype : product.dtype);
  const Type matrix = {product.dtype,
                       is_transposed ? Dims{outputs, inputs} : Dims{inputs, outputs}};
  require_type(given[kWeights], is_packed ? packing.packed_type() : matrix, "the weights' type");
  product.dims.back() = inputs;
  require_type(given[kInput], product, "x");
  product.dims = given.type(kInput).dims;
  product.dims.back() = outputs;
}

namespace {

std::span<const int64_t> plain_shape_of(const Arguments& given) {
  const auto shape = given.integers(4);
  if (shape.size() != 4 || given.integer(3) < 1 || shape[0] % given.integer(3) != 0)
    refuse("weights of {} do not make {} groups", describe_dims(shape), given.integer(3));
  return shape;
}

}  // namespace

ConvNhwc::ConvNhwc(const Arguments& given)
    : finish(given, 6),
      window(given, plain_shape_of(given).subspan(2), Channels::kLast),
      groups(given.integer(3)),
      inputs(given.integers(4)[1]),
      outputs(given.integers(4)[0] / groups),
      tile(given.integer(5)),
      product{
          OW_DTYPE_FLOAT32,
          {given[kInput].dims[0], window.rows.output, window.columns.output, groups * outputs}} {
  require_type(given[kWeights], packing(given[kWeights].dtype).packed_type(), "the weights' type");
  require_type(given[kInput], {OW_DTYPE_FLOAT32, {kUnknown, kUnknown, kUnknown, groups * inputs}},
               "x");
  const auto is_dense = [](const WindowAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  if (tile != 0 && (groups != 1 || inputs % kPanel != 0 || outputs % kPanel != 0 ||
                    !is_dense(window.rows) || !is_dense(window.columns)))
    refuse("Winograd's method does not suit it");
}

Packing ConvNhwc::packing(int32_t dtype) const {
  if (is_depthwise()) return {1, groups, 1, window.taps(), tile, dtype};
  return {groups, outputs, inputs, window.taps(), tile, dtype};
}

void add_layers(ir::Registry& registry) {
  for (const auto make : {linear, convolution}) define(registry, make());
  define(registry,
         in_steps({.name = "PoolNhwc",
                   .inputs = {{"x"}},
                   .attributes = {optional_integers("strides"), optional_integers("pads"),
                                  optional_integers("dilations"), required("size", OW_VALUE_INTS),
                                  optional<false>("averages")}},
                  pool));
  define(
      registry,
      in_steps({.name = "Attention",
                .inputs = {{"q"}, {"k"}, {"v"}, {"mask", OW_OPTIONAL}},
                .attributes = {required("q_axes", OW_VALUE_INTS), required("k_axes", OW_VALUE_INTS),
                               required("v_axes", OW_VALUE_INTS), required("y_axes", OW_VALUE_INTS),
                               required("scale", OW_VALUE_FLOAT), optional<false>("zeroes_nan")}},
               attend));
}

}  // namespace opwright::ops
