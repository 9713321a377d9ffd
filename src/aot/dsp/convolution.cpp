#include <algorithm>

#include "aot/dsp/add.h"
#include "aot/dsp/product.h"
#include "firmware/kernels/bytes.h"
#include "firmware/window.h"

namespace opwright::aot::dsp {
namespace {

using firmware::Operation;
using firmware::ow_axis;
using firmware::ow_window;
using firmware::Tensor;

// A filter names its channel in 24 bits, and a patch is widened in the scratch.
constexpr int64_t kMostLength = 1 << 24;
// Up to here, groups are not worth keeping apart.
constexpr int32_t kMostMergedGroups = 3;

int32_t whole_words(int32_t bytes) { return (bytes + 3) / 4 * 4; }

// Gives each filter zeros for the other groups' channels, and fills each run up to whole words.
void spread_weights(Layer& layer, int32_t run_taps) {
  const int32_t channels = layer.window.input_channels;
  const int32_t group_inputs = channels / layer.groups;
  const int32_t taps = layer.window.y.filter * layer.window.x.filter;
  const int32_t run_bytes = whole_words(run_taps * channels);
  for (Filter& filter : layer.filters) {
    const int32_t group = filter.channel / (layer.window.output_channels / layer.groups);
    std::vector<int8_t> weights(taps / run_taps * run_bytes);
    for (int32_t tap = 0; tap < taps; ++tap)
      std::copy_n(
          &filter.weights[tap * group_inputs], group_inputs,
          &weights[tap / run_taps * run_bytes + tap % run_taps * channels + group * group_inputs]);
    filter.weights = std::move(weights);
  }
}

bool is_one_row(const ow_window& window) {
  const auto is_whole = [](const ow_axis& axis) {
    return axis.output == 1 && axis.filter == axis.input && !is_padded(axis);
  };
  return window.batches == 1 && is_whole(window.y) && is_whole(window.x);
}

void lower_row(Operation& operation, Layer layer) {
  spread_weights(layer, layer.window.y.filter * layer.window.x.filter);
  const Product product =
      define_product(operation, Operand::kOneRow, std::move(layer.filters), layer.rounding);
  Tensor row = operation.input(0);
  // The product reads whole words.
  if (const auto bytes = static_cast<int32_t>(row.bytes()); bytes % 4 != 0) {
    row = operation.scratch(whole_words(bytes));
    operation.call({"ow_copy"}, firmware::ow_length{bytes}, {in(operation.input(0)), out(row)});
  }
  operation.call({product.function}, product.parameters,
                 {in(row), in(product.filters), out(operation.output())});
}

firmware::ow_dsp_convolution parameters_of(const Layer& layer, const Product& product) {
  const ow_window& w = layer.window;
  const int32_t line = w.x.input * w.input_channels;
  const int32_t run_bytes = whole_words(w.x.filter * w.input_channels);
  const int32_t inner_rows = std::max(w.y.input - reach_of(w.y) + 1, 0);
  const bool is_in_place = !is_padded(w.y) && !is_padded(w.x) && w.x.dilation == 1 &&
                           run_bytes == w.x.filter * w.input_channels;
  const int32_t inner_columns = w.x.dilation == 1 ? std::max(w.x.input - w.x.filter + 1, 0) : 0;
  const int32_t run_columns = (run_bytes + w.input_channels - 1) / w.input_channels;
  const int32_t triple_columns = std::min(w.x.input - run_columns + 1 - 2 * w.x.stride,
                                          (w.x.output - 3) * w.x.stride - w.x.before);
  const int32_t patches = product.parameters.operand_bytes;
  return {.product = product.parameters,
          .window = w,
          .pixels = w.batches * w.y.output * w.x.output,
          .run_bytes = run_bytes,
          .gap = inner_rows > 0 ? w.y.dilation * line - run_bytes : 0,
          .zero_point = layer.input_zero_point,
          .inner_rows = inner_rows,
          .inner_columns = inner_columns,
          .inner_bytes = std::max(inner_rows * line - run_bytes + 1, 0),
          .triple_columns = std::clamp(triple_columns, 0, inner_columns),
          .patches = patches,
          .results = patches + (is_in_place ? 0 : 3 * w.y.filter * run_bytes)};
}

void lower_patches(Operation& operation, Layer layer) {
  layer.window = flattened(layer.window);
  spread_weights(layer, layer.window.x.filter);
  const Product product =
      define_product(operation, Operand::kThreePatches, std::move(layer.filters), layer.rounding);
  const firmware::ow_dsp_convolution parameters = parameters_of(layer, product);
  const Tensor& input = operation.input(0);
  const std::optional<firmware::Residual> residual = firmware::residual_of(operation);
  const std::optional<Sum> sum =
      residual ? define_sum(operation, residual->sum, residual->output.count()) : std::nullopt;
  const bool stores_results = sum || parameters.pixels % 3 != 0;
  const Tensor scratch = operation.scratch(parameters.results +
                                           (stores_results ? 3 * layer.window.output_channels : 0));
  if (residual && sum) {
    operation.absorb_follower();
    operation.call(
        {fmt::format("ow_dsp_convolve_and_add<{}, {}>", product.function, sum->function)},
        firmware::ow_dsp_residual{parameters, sum->coarser == 1},
        {in(input), in(product.filters), out(scratch), in(residual->operand), in(sum->table),
         out(residual->output)});
    if (residual->operand.buffer != input.buffer) operation.may_overwrite(residual->operand);
  } else {
    operation.call({fmt::format("ow_dsp_convolve<{}>", product.function)}, parameters,
                   {in(input), in(product.filters), out(scratch), out(operation.output())});
  }
  operation.may_trail(input, firmware::lead_of(layer.window, 1, 3));
}

}  // namespace

bool lower_convolution(Operation& operation, Layer layer) {
  const ow_window& w = layer.window;
  if (layer.groups > kMostMergedGroups || w.output_channels >= kMostLength ||
      int64_t{w.y.filter} * w.x.filter * w.input_channels >= kMostLength)
    return false;
  operation.count_multiplies(layer.multiplies);
  if (is_one_row(w)) {
    lower_row(operation, std::move(layer));
  } else {
    lower_patches(operation, std::move(layer));
  }
  return true;
}

}  // namespace opwright::aot::dsp
