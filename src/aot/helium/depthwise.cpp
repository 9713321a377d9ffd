// A block is two pixels by eight channels. vmullb takes the even channels and vmullt the odd ones,
// and narrowing puts them back in order.
#include <array>

#include "aot/helium/kernels.h"

namespace opwright::aot::helium {
namespace {

constexpr int32_t kBlockChannels = 8;
constexpr std::string_view kInputs[2] = {"r1", "r4"};
constexpr std::string_view kOutputs[2] = {"r3", "r6"};
constexpr std::string_view kStream = "r5";
constexpr std::string_view kChannelsLeft = "r7";
constexpr std::string_view kZeroPoint = "r12";
// The sums of a pixel's even and odd channels are in q(2 * pixel) and the next. Then come these.
constexpr int kWeights = 4;
constexpr int kValues = 5;
constexpr int kProducts = 6;
constexpr int64_t kMostCopies = 4;

void multiply(Code& code, int pixels, int64_t step) {
  code.access({"vldrb", "s16"}, kWeights, kStream, kBlockChannels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    code.access({"vldrb", "s16"}, kValues, kInputs[pixel], step);
    for (const int half : {0, 1}) {
      code("vmull{}.s16 q{}, q{}, q{}", "bt"[half], kProducts, kValues, kWeights);
      code("vadd.i32 q{0}, q{0}, q{1}", 2 * pixel + half, kProducts);
    }
  }
}

void write_pixels(Code& code, const Run& run, const Requantiser& requantiser, int pixels) {
  const int start = code.fresh_label();
  code("mov {}, r2", kStream);
  code.set(kChannelsLeft, run.channels);
  code("{}:", start);
  code.note("Start eight channels at their biases.");
  for (const int half : {0, 1}) {
    code.access({"vldrw", "u32"}, half, kStream, kVectorBytes);
    if (pixels == 2) code("vmov q{}, q{}", 2 + half, half);
  }
  code.repeat(run.depth, kMostCopies, "lr", [&] { multiply(code, pixels, run.channels); });
  for (const int half : {0, 1}) {
    if (pixels == 2) {
      requantiser.rescale(code, {half, 2 + half}, kStream, kWeights);
    } else {
      requantiser.rescale(code, {half}, kStream, kWeights);
    }
  }
  const bool has_odd_channels = run.channels % kBlockChannels != 0;
  if (has_odd_channels) code("vctp.16 {}", kChannelsLeft);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    requantiser.narrow(code, 2 * pixel, 2 * pixel + 1, kZeroPoint, kWeights);
    code.access({"vstrb", "16", has_odd_channels}, 2 * pixel, kOutputs[pixel], kBlockChannels);
    code.add(kInputs[pixel], kInputs[pixel], kBlockChannels - int64_t{run.depth} * run.channels);
  }
  code("subs {}, #{}", kChannelsLeft, kBlockChannels);
  code("bgt {}b", start);
}

void write_pairs(Code& code, const Run& run, const Requantiser& requantiser) {
  const int start = code.fresh_label();
  const int test = code.fresh_label();
  const int32_t passed = (run.channels + kBlockChannels - 1) / kBlockChannels * kBlockChannels;
  code("b {}f", test);
  code("{}:", start);
  code.add(kInputs[1], kInputs[0], run.input_step);
  code.add(kOutputs[1], kOutputs[0], run.output_step);
  write_pixels(code, run, requantiser, 2);
  code.add(kInputs[0], kInputs[1], run.input_step - passed);
  code.add(kOutputs[0], kOutputs[1], run.output_step - passed);
  code("{}:", test);
  code("subs r0, #2");
  code("bge {}b", start);
}

}  // namespace

std::string define_depthwise(firmware::Operation& operation, const Run& run,
                             const Filters& filters) {
  Code code;
  code("push {{r4-r7, lr}}");
  code("vpush {{d8-d13}}");
  code("ldr r0, [r0]");
  filters.requantiser.set_zero_point(code, kZeroPoint);
  if (run.has_pairs) write_pairs(code, run, filters.requantiser);
  if (run.has_single) {
    const int end = code.fresh_label();
    code("tst r0, #1");
    code("beq {}f", end);
    write_pixels(code, run, filters.requantiser, 1);
    code("{}:", end);
  }
  code("vpop {{d8-d13}}");
  code("pop {{r4-r7, pc}}");
  return code.define(
      operation,
      fmt::format("Filters {} channels of each pixel, with {} taps each.", run.channels, run.depth),
      fmt::format("depthwise_{}x{}", run.channels, run.depth), kRunParameters);
}

void add_depthwise_stream(Stream& stream, const Run& run, const Filters& filters, int32_t first) {
  for (int32_t block = 0; block < run.channels; block += kBlockChannels) {
    std::array<int32_t, 4> halves[2];
    for (int32_t i = 0; i < kBlockChannels; ++i)
      halves[i % 2][i / 2] = block + i < run.channels ? first + block + i : -1;
    for (const auto& half : halves) {
      for (const int32_t channel : half) stream.add_word(channel < 0 ? 0 : filters.biases[channel]);
    }
    for (int32_t tap = 0; tap < run.depth; ++tap) {
      for (int32_t i = block; i < block + kBlockChannels; ++i)
        stream.add_byte(i < run.channels ? filters.weight(first + i, tap) : 0);
    }
    for (const auto& half : halves) filters.requantiser.add_scales(stream, half);
  }
}

}  // namespace opwright::aot::helium
