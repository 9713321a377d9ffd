#include "aot/dsp/layer.h"

#include <algorithm>

#include "firmware/window.h"

namespace opwright::aot::dsp {
namespace {

// It leaves room for the saturation's offset.
constexpr int64_t kMostReach = INT32_MAX - 1024;

std::vector<int8_t> weights_of(const firmware::Layer& layer, int64_t channel) {
  const int64_t depth = layer.depth();
  std::vector<int8_t> weights(depth);
  for (int64_t i = 0; i < depth; ++i)
    weights[i] = layer.weights[layer.is_depthwise ? i * layer.window.output_channels + channel
                                                  : channel * depth + i];
  return weights;
}

firmware::Bounds<int64_t> sums_of(const std::vector<int8_t>& weights, int64_t bias,
                                  int32_t zero_point) {
  firmware::Bounds<int64_t> sums = {bias, bias};
  for (const int8_t weight : weights) {
    const int32_t low = weight * (INT8_MIN - zero_point);
    const int32_t high = weight * (INT8_MAX - zero_point);
    sums.least += std::min(low, high);
    sums.most += std::max(low, high);
  }
  return sums;
}

std::optional<Filter> filter_of(const firmware::Layer& layer, int32_t channel, int32_t bias) {
  std::vector<int8_t> weights = weights_of(layer, channel);
  const firmware::ow_scale scale = layer.scales[channel];
  const auto sums = sums_of(weights, layer.biases[channel], layer.input_zero_point);
  const int64_t reach = std::max(-sums.least, sums.most);
  if (reach > kMostReach >> std::max(scale.shift, 0)) return {};
  const auto steps = [&](int64_t sum) {
    return std::clamp(
        firmware::ow_rescale(static_cast<int32_t>(sum), scale.multiplier, scale.shift),
        layer.bounds.least - layer.output_zero_point, layer.bounds.most - layer.output_zero_point);
  };
  // Rescaling keeps the order, so this channel is constant. Such channels have the wildest biases
  // and scales, and get tame ones that give the same.
  if (const int32_t constant = steps(sums.least); constant == steps(sums.most)) {
    constexpr Factor kQuarter = {1U << 31, 0};
    std::ranges::fill(weights, 0);
    return Filter{channel, std::move(weights), static_cast<uint32_t>(4 * constant), kQuarter,
                  std::abs(4 * constant)};
  }
  const std::optional<Factor> factor = factor_of(scale);
  if (!factor) return {};
  return Filter{channel, std::move(weights), static_cast<uint32_t>(bias), *factor, reach};
}

}  // namespace

std::optional<Layer> layer_of(const firmware::Operation& operation) {
  if (!firmware::is_plain_int8_layer(operation)) return {};
  const firmware::Layer plain = firmware::layer_of(operation);
  const std::vector<int32_t> biases = plain.folded_biases();
  std::vector<Filter> filters;
  for (int32_t channel = 0; channel < plain.window.output_channels; ++channel) {
    std::optional<Filter> filter = filter_of(plain, channel, biases[channel]);
    if (!filter) return {};
    filters.push_back(std::move(*filter));
  }
  return Layer{
      without_idle_steps(lengthwise(plain.window)),    plain.groups,       plain.input_zero_point,
      Rounding(plain.output_zero_point, plain.bounds), std::move(filters), plain.multiplies()};
}

}  // namespace opwright::aot::dsp
