// Fourier transforms, as products with a table, and their windows.
#include <algorithm>
#include <numbers>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Along the last axis but one. The last has the real parts, and perhaps the imaginary ones.
Value fourier(Value x, int64_t length, bool is_inverse, bool is_one_sided) {
  const bool gives_reals = is_inverse && is_one_sided;
  const int64_t parts = x.fixed_size(-1);
  if (length < 1 || parts < 1 || parts > 2)
    refuse("it does not take {} at a length of {}", describe(x.type()), length);
  const int64_t inputs = std::min(x.fixed_size(-2), gives_reals ? length / 2 + 1 : length);
  const int64_t outputs = is_one_sided && !is_inverse ? length / 2 + 1 : length;
  const int64_t result_parts = gives_reals ? 1 : 2;
  const Value weights =
      table(x, {x.dtype(), {inputs, parts, outputs, result_parts}}, [&](int64_t index) {
        const int64_t to = index / result_parts % outputs;
        const int64_t from = index / result_parts / outputs / parts;
        const int64_t quarters = index / result_parts / outputs % parts - index % result_parts;
        // In whole steps, so that the zeros among the sines and cosines are exact.
        const int64_t steps =
            (4 * ((is_inverse ? 1 : -1) * from * to % length) + (quarters + 8) * length) %
            (4 * length);
        const double cosine =
            steps % (2 * length) == length
                ? 0
                : std::cos(kTurn * static_cast<double>(steps) / 4 / static_cast<double>(length));
        const bool has_mirror = gives_reals && from > 0 && 2 * from != length;
        return cosine * (has_mirror ? 2 : 1) / static_cast<double>(is_inverse ? length : 1);
      });
  const Sizes batch = sizes_of(x, 0, x.rank() - 2);
  x = reshape(slice(x, -2, 0, inputs), joined(batch, {inputs * parts}));
  return reshape(matmul(x, reshape(weights, {inputs * parts, outputs * result_parts})),
                 joined(batch, {outputs, result_parts}));
}

Outputs dft(const Call& call) {
  const int64_t axis = call.has(2) ? call[2].whole() : call.whole("axis", call.opset < 20 ? 1 : -2);
  const Value x = move_axis(call[0], axis, -2);
  const bool is_inverse = call.flag("inverse");
  const bool is_one_sided = call.flag("onesided");
  const int64_t length = call.has(1)                  ? call[1].whole()
                         : is_inverse && is_one_sided ? 2 * (x.fixed_size(-2) - 1)
                                                      : x.fixed_size(-2);
  return move_axis(fourier(x, length, is_inverse, is_one_sided), -2, axis);
}

Outputs stft(const Call& call) {
  const Value signal = call[0].rank() == 2 ? unsqueeze(call[0], {2}) : call[0];
  const Value length = signal.list({call.has(3) ? call[3].whole() : call[2].fixed_size(0)});
  const Value step = cast(call[1], OW_DTYPE_INT64);
  const Value starts = indices_to((size_of(signal, 1) - length) / step + 1) * step;
  const Value frames = gather(signal, unsqueeze(starts, {1}) + indices_to(length), 1);
  return fourier(call.has(2) ? frames * unsqueeze(call[2], {1}) : frames, length.whole(), false,
                 call.flag("onesided", true));
}

// a - b cos(x) + c cos(2 x)
Value cosine_window(const Call& call, double a, double b, double c) {
  const Value size = cast(as_scalar(call[0]), OW_DTYPE_FLOAT64);
  const Value angles = cast(indices_to(call[0]), OW_DTYPE_FLOAT64) * kTurn /
                       (call.flag("periodic", true) ? size : size - 1);
  return cast(a - op("Cos", {angles}) * b + op("Cos", {angles * 2}) * c,
              call.dtype("output_datatype", OW_DTYPE_FLOAT32));
}

Outputs hamming_window(const Call& call) {
  const bool is_exact = call.opset < 29;
  return cosine_window(call, call.real("alpha", is_exact ? 25.0 / 46 : 0.54),
                       call.real("beta", is_exact ? 21.0 / 46 : 0.46), 0);
}

Outputs mel_weights(const Call& call) {
  const int64_t bands = call[0].whole();
  const double length = call[1].real();
  const double rate = call[2].real();
  const auto mel_of = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const double lowest = mel_of(call[3].real());
  const double step = (mel_of(call[4].real()) - lowest) / (static_cast<double>(bands) + 2);
  const auto bin_of = [&](int64_t edge) {
    return std::floor((length + 1) * 700 *
                      (std::pow(10, (lowest + step * static_cast<double>(edge)) / 2595) - 1) /
                      rate);
  };
  return table(call[0],
               {call.dtype("output_datatype", OW_DTYPE_FLOAT32), {call[1].whole() / 2 + 1, bands}},
               [&](int64_t index) {
                 const int64_t band = index % bands;
                 const int64_t row = index / bands;
                 const double distance = static_cast<double>(row) - bin_of(band + 1);
                 const double reach = bin_of(distance < 0 ? band : band + 2) - bin_of(band + 1);
                 return distance == 0 ? 1 : reach == 0 ? 0 : std::max(1 - distance / reach, 0.0);
               });
}

}  // namespace

Translations signal_translations() {
  constexpr const char* kLimits = "quadratic time; lengths up to 4096";
  return {{"DFT", "axis inverse onesided", dft, kLimits},
          {"STFT", "onesided", stft, kLimits},
          {"HannWindow", "output_datatype periodic",
           [](const Call& call) -> Outputs { return cosine_window(call, 0.5, 0.5, 0); }},
          {"HammingWindow", "alpha beta output_datatype periodic", hamming_window},
          {"BlackmanWindow", "output_datatype periodic",
           [](const Call& call) -> Outputs { return cosine_window(call, 0.42, 0.5, 0.08); }},
          {"MelWeightMatrix", "output_datatype", mel_weights}};
}

}  // namespace opwright::onnx
