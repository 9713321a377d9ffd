#include "ops/windows.h"

#include <cmath>

#include "ops/define.h"

namespace opwright::ops {
namespace {

// A list gives one value for all, or one for each axis, or for each side of each.
int64_t setting(std::span<const int64_t> values, size_t place, int64_t lowest, const char* name,
                size_t most = 2) {
  if (values.empty()) return lowest;
  const int64_t value = values[place % values.size()];
  if (values.size() > most || values.size() == 3 || value < lowest || value > INT32_MAX)
    refuse("{} is {}, but takes 1 or 2 values{} of at least {}", name, describe_dims(values),
           most > 2 ? ", or 4," : "", lowest);
  return value;
}

WindowAxis along(const Arguments& given, std::span<const int64_t> size, size_t axis,
                 Channels channels) {
  if (given[0].rank != 4)
    refuse("x is {}, but takes batch, channels, height and width", describe(given[0]));
  WindowAxis window = {given[0].dims[(channels == Channels::kFirst ? 2 : 1) + axis],
                       setting(size, axis, 1, "the window's size"),
                       setting(given.integers(0), axis, 1, "strides"),
                       setting(given.integers(2), axis, 1, "dilations"),
                       setting(given.integers(1), axis, 0, "pads", 4),
                       kUnknown};
  if (window.input == kUnknown) return window;
  const int64_t room = window.input + window.padding +
                       setting(given.integers(1), axis + 2, 0, "pads", 4) -
                       (window.taps - 1) * window.dilation;
  if (room < 1)
    refuse("a window of {} does not fit in {}", describe_dims(size), describe(given[0]));
  window.output = (room - 1) / window.stride + 1;
  return window;
}

std::vector<ir::Attribute> window_attributes(ir::Attribute last) {
  return {optional_integers("strides"), optional_integers("pads"), optional_integers("dilations"),
          std::move(last)};
}

Types infer_convolution(const Arguments& given) {
  const ow_tensor& x = given[0];
  const ow_tensor& weights = given[1];
  require_kind(x, Kind::kReal, "x");
  if (weights.rank != 4 || !given.type(1).is_static())
    refuse("the weights are {}, but take known outputs, inputs, height and width",
           describe(weights));
  const Window window(given, dims_of(weights).subspan(2));
  const int64_t groups = given.integer(3);
  if (groups < 1 || groups > INT32_MAX || weights.dims[0] % groups != 0 ||
      !agree(x.dims[1], weights.dims[1] * groups))
    refuse("x is {}, which does not suit weights of {} with groups={}", describe(x),
           describe(weights), groups);
  if (given.has(2) && !given.type(2).agrees_with({x.dtype, {weights.dims[0]}}))
    refuse("the bias is {}, for {} outputs", describe(given[2]), weights.dims[0]);
  return {{x.dtype, {x.dims[0], weights.dims[0], window.rows.output, window.columns.output}}};
}

void convolve(const Arguments& given) {
  const ow_tensor& weights = given[1];
  const Window window(given, dims_of(weights).subspan(2));
  const int64_t outputs = weights.dims[0];
  const int64_t inputs = weights.dims[1];
  for (int64_t i = 0, count = size_of(given.output()); i < count; ++i) {
    const int64_t plane = i / window.output_plane();
    const int64_t first_input = plane / (outputs / given.integer(3)) * inputs;
    double sum = given.has(2) ? real_at(given[2], plane % outputs) : 0;
    for (int64_t input = 0; input < inputs; ++input) {
      window.for_each_tap(i % window.output_plane(), [&](int64_t tap, int64_t element) {
        sum += real_at(given[0], (first_input + input) * window.input_plane() + element) *
               real_at(weights, (plane % outputs * inputs + input) * window.taps() + tap);
      });
    }
    store(given.output(), i, sum);
  }
}

// Padding counts for nothing.
Definition pool(const char* name, bool averages) {
  const auto infer = [](const Arguments& given) -> Types {
    require_kind(given[0], Kind::kReal, "x");
    const Window window(given, given.integers(3));
    return {{given[0].dtype,
             {given[0].dims[0], given[0].dims[1], window.rows.output, window.columns.output}}};
  };
  const auto reference = [averages](const Arguments& given) {
    const Window window(given, given.integers(3));
    for (int64_t i = 0, count = size_of(given.output()); i < count; ++i) {
      double largest = -INFINITY;
      double sum = 0;
      double terms = 0;
      window.for_each_tap(i % window.output_plane(), [&](int64_t /*tap*/, int64_t element) {
        const double value =
            real_at(given[0], i / window.output_plane() * window.input_plane() + element);
        largest = std::isnan(value) ? value : std::max(largest, value);
        sum += value;
        ++terms;
      });
      store(given.output(), i, averages ? sum / terms : largest);
    }
  };
  return {.name = name,
          .inputs = {{"x"}},
          .attributes = window_attributes(required("size", OW_VALUE_INTS)),
          .infer = infer,
          .reference = reference};
}

}  // namespace

Window::Window(const Arguments& given, std::span<const int64_t> size, Channels channels)
    : rows(along(given, size, 0, channels)), columns(along(given, size, 1, channels)) {}

void add_windows(ir::Registry& registry) {
  define(registry, {.name = "Conv",
                    .inputs = {promoted("x"), promoted("weights"), promoted("bias", OW_OPTIONAL)},
                    .attributes = window_attributes(optional<1>("groups")),
                    .infer = infer_convolution,
                    .reference = convolve});
  define(registry, pool("MaxPool", false));
  define(registry, pool("AveragePool", true));
}

}  // namespace opwright::ops
