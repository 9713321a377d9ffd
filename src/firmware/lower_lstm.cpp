#include <algorithm>
#include <numeric>

#include "firmware/filter.h"
#include "firmware/kernels/recurrent.h"
#include "firmware/layer_lowerings.h"

namespace opwright::firmware {
namespace {

// The first three each start four inputs, one for each gate.
enum Input : size_t {
  kInputWeights = 1,
  kHiddenWeights = 5,
  kBiases = 12,
  kHidden = 18,
  kCells = 19
};
constexpr size_t kGates = 4;

struct Lstm {
  int64_t batches;
  int64_t steps;
  int32_t inputs;
  int32_t units;
  bool is_time_major;
  float clip;  // none unless it is positive
};

void refuse_variants(const Operation& operation) {
  constexpr std::pair<size_t, std::string_view> kParts[] = {
      {9, "peepholes"},     {10, "peepholes"},    {11, "peepholes"},
      {16, "a projection"}, {17, "a projection"}, {20, "layer norms"},
      {21, "layer norms"},  {22, "layer norms"},  {23, "layer norms"}};
  for (const auto& [index, part] : kParts)
    if (operation.optional_input(index).is_present())
      fail(OW_UNSUPPORTED, "it is not supported with {}", part);
  if (!operation.optional_input(kInputWeights).is_present())
    fail(OW_UNSUPPORTED, "it is not supported without an input gate");
  if (operation.whole("fused_activation_function") != kTanh)
    fail(OW_UNSUPPORTED, "it is not supported with an activation other than TANH");
}

Lstm lstm_of(const Operation& operation) {
  refuse_variants(operation);
  const Tensor& input = operation.input(0);
  require_rank(input, 3);
  const bool is_time_major = operation.whole("time_major") != 0;
  const int64_t batches = input.dim(is_time_major ? 1 : 0);
  const int64_t units = operation.input(kInputWeights).dim(0);
  require(operation.input(kInputWeights).count() > 0, "its weights are empty");
  for (size_t gate = 0; gate < kGates; ++gate) {
    require_dims(operation.input(kInputWeights + gate), {units, input.dim(2)});
    require_dims(operation.input(kHiddenWeights + gate), {units, units});
    for (const size_t first : {kInputWeights, kHiddenWeights})
      check_filter(input, operation.input(first + gate), operation.input(kBiases + gate), units);
  }
  require_dims(operation.output(), {input.dim(0), input.dim(1), units});
  require_dtype(operation.output(), input.dtype());
  for (const size_t state : {kHidden, kCells}) {
    require_state(operation.input(state), batches * units);
    const bool is_whole_cell = state == kCells && input.dtype() != OW_DTYPE_FLOAT32;
    require_dtype(operation.input(state), is_whole_cell ? OW_DTYPE_INT16 : input.dtype());
  }
  return {batches,
          input.dim(is_time_major ? 0 : 1),
          static_cast<int32_t>(input.dim(2)),
          static_cast<int32_t>(units),
          is_time_major,
          static_cast<float>(operation.real("cell_clip"))};
}

// The four gates' tensors as [unit][gate][the rest].
template <typename T>
std::vector<T> by_unit(const Operation& operation, size_t first, int64_t units) {
  const int64_t depth = operation.input(first).count() / units;
  std::vector<T> all(kGates * units * depth);
  for (size_t gate = 0; gate < kGates; ++gate) {
    const std::vector<T> values = operation.input(first + gate).values<T>();
    for (int64_t unit = 0; unit < units; ++unit)
      std::copy_n(values.begin() + unit * depth, depth,
                  all.begin() + (unit * kGates + gate) * depth);
  }
  return all;
}

template <typename Parameters, typename Weight>
void call_steps(Operation& operation, const Lstm& lstm, Kernel kernel, const Parameters& parameters,
                const std::vector<Weight>& input_weights, const std::vector<Weight>& hidden_weights,
                const Tensor& biases) {
  const auto sequence = [&](const Tensor& tensor) {
    const int64_t row = tensor.bytes() / (lstm.batches * lstm.steps);
    return lstm.is_time_major ? ir::Dims{row, row * lstm.batches} : ir::Dims{row * lstm.steps, row};
  };
  const auto state = [&](size_t index) {
    const Tensor& tensor = operation.input(index);
    return out(tensor, 0, {static_cast<int64_t>(tensor.bytes()) / lstm.batches, 0});
  };
  operation.call(
      std::move(kernel), parameters,
      {in(operation.input(0), 0, sequence(operation.input(0))),
       in(operation.constant("input weights", input_weights)),
       in(operation.constant("hidden weights", hidden_weights)), in(biases), state(kHidden),
       state(kCells), out(operation.output(), 0, sequence(operation.output()))},
      {lstm.batches, lstm.steps});
  operation.count_multiplies(lstm.batches * lstm.steps *
                             (input_weights.size() + hidden_weights.size()));
}

void lower_real_lstm(Operation& operation, const Lstm& lstm) {
  const float most = real_bounds(kNoActivation).most;
  call_steps(operation, lstm, OW_KERNEL((ow_real_lstm_step)),
             ow_real_lstm_layer{{lstm.inputs, 0, 0},
                                {lstm.units, 0, 0},
                                lstm.clip > 0 ? std::min(lstm.clip, most) : most},
             by_unit<float>(operation, kInputWeights, lstm.units),
             by_unit<float>(operation, kHiddenWeights, lstm.units),
             operation.constant("biases", by_unit<float>(operation, kBiases, lstm.units)));
}

ow_lstm_layer whole_parameters(const Operation& operation, const Lstm& lstm) {
  const Tensor& input = operation.input(0);
  const Tensor& hidden = operation.input(kHidden);
  const double cell_scale = operation.input(kCells).scale();
  require(cell_scale >= 0x1p-30 && cell_scale <= 1, "its cell state has the scale {}", cell_scale);
  ow_lstm_layer layer = {};
  layer.input = {lstm.inputs, input.zero_point(), 0};
  layer.hidden = {lstm.units, hidden.zero_point(), 0};
  for (size_t i = 0; i < 2 * kGates; ++i) {
    const Tensor& weights = operation.input(kInputWeights + i);
    if (weights.is_per_channel() || weights.zero_point() != 0)
      fail(OW_UNSUPPORTED, "the tensor {} must have one scale, and no zero point", weights.name);
    layer.gate_scales[i] = tensor_scale(i < kGates ? input : hidden, weights, 0x1p-12f);
  }
  layer.kept_scale = fixed_scale(0x1p-15);
  layer.added_scale = fixed_scale(0x1p-30 / cell_scale);
  layer.hidden_scale = fixed_scale(0x1p-30 / hidden.scale());
  layer.cell_most = lstm.clip > 0 ? std::min<double>(lstm.clip / cell_scale, INT16_MAX) : INT16_MAX;
  layer.cell_least = lstm.clip > 0 ? -layer.cell_most : INT16_MIN;
  // For its tanh, the cell's scale counts as the nearest power of two.
  const auto shift = static_cast<int32_t>(12 + std::round(std::log2(cell_scale)));
  layer.cell_to_tanh = shift < 0 ? ow_scale{3, -shift} : ow_scale{3 << shift, 0};
  return layer;
}

void lower_whole_lstm(Operation& operation, const Lstm& lstm) {
  const ow_lstm_layer layer = whole_parameters(operation, lstm);
  const auto input_weights = by_unit<int8_t>(operation, kInputWeights, lstm.units);
  const auto hidden_weights = by_unit<int8_t>(operation, kHiddenWeights, lstm.units);
  const auto given = by_unit<int64_t>(operation, kBiases, lstm.units);
  const auto offset = [](const std::vector<int8_t>& weights, const ow_filter& filter, size_t row) {
    const auto first = weights.begin() + row * filter.depth;
    return static_cast<uint64_t>(std::accumulate(first, first + filter.depth, int64_t{0}) *
                                 -filter.input_zero_point);
  };
  std::vector<int64_t> biases(2 * given.size());
  for (size_t row = 0; row < given.size(); ++row) {
    const size_t at = row / kGates * kGates + row;
    biases[at] = given[row] + offset(input_weights, layer.input, row);
    biases[at + kGates] = offset(hidden_weights, layer.hidden, row);
  }
  if (operation.input(0).dtype() == OW_DTYPE_INT8)
    return call_steps(
        operation, lstm,
        OW_KERNEL((ow_lstm_step<int8_t, uint32_t, ow_dots<int8_t, int8_t, uint32_t, 0>>)), layer,
        input_weights, hidden_weights,
        operation.constant("biases", std::vector<int32_t>(biases.begin(), biases.end())));
  require_wide_scales({std::begin(layer.gate_scales), std::end(layer.gate_scales)});
  call_steps(operation, lstm, OW_KERNEL((ow_lstm_step<int16_t, uint64_t, ow_wide_dots>)), layer,
             input_weights, hidden_weights, operation.constant("biases", biases));
}

}  // namespace

void lower_lstm(Operation& operation) {
  const Lstm lstm = lstm_of(operation);
  if (operation.output().count() == 0) return;
  if (operation.input(0).dtype() == OW_DTYPE_FLOAT32) return lower_real_lstm(operation, lstm);
  lower_whole_lstm(operation, lstm);
}

}  // namespace opwright::firmware
