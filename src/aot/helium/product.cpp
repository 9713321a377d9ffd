// vmladava adds sixteen products to an even register. There are eight of those, so a block is two
// pixels by four filters, with six loads for eight vmladava.
#include <array>

#include "aot/helium/kernels.h"

namespace opwright::aot::helium {
namespace {

constexpr int32_t kBlockFilters = 4;
constexpr std::string_view kSums[2][kBlockFilters] = {{"r0", "r2", "r4", "r6"},
                                                      {"r8", "r10", "r12", "lr"}};
constexpr std::string_view kInputs[2] = {"r1", "r11"};
constexpr std::string_view kOutput = "r3";
constexpr std::string_view kStream = "r5";
constexpr std::string_view kDepthLeft = "r7";  // outside its loop, the zero point
constexpr std::string_view kBlocksLeft = "r9";
// q0 to q3 hold inputs. q4 and q5 hold weights, and then results.
constexpr int kFirstResult = 4;
constexpr int kSpare = 6;
constexpr int32_t kMostHeldChunks = 2;
// Of a chunk's code in a loop. What is left over behind whole blocks is not worth as many.
constexpr int64_t kMostCopies = 8;
constexpr int64_t kMostOddCopies = 2;

// The bytes from a block's weights to the next word.
int32_t gap_behind(int32_t filters, int32_t depth) { return -(filters * (depth % 4)) & 3; }

class ProductWriter {
 public:
  ProductWriter(const Run& run, const Requantiser& requantiser)
      : run_(run),
        requantiser_(requantiser),
        chunks_((run.depth + kVectorBytes - 1) / kVectorBytes),
        last_bytes_(run.depth - (chunks_ - 1) * kVectorBytes),
        holds_inputs_(chunks_ <= kMostHeldChunks) {}

  Code write() {
    code_("ldr r0, [r0]");
    code_("push {{r4-r11, lr}}");
    code_("vpush {{d8-d15}}");
    code_.note("The stack holds the pixels that are left, and the stream's start.");
    code_("push {{r0, r2}}");
    select_last_bytes();
    requantiser_.set_zero_point(code_, kDepthLeft);
    if (run_.has_pairs) write_pairs();
    if (run_.has_single) {
      const int end = code_.fresh_label();
      if (run_.has_pairs) {
        code_("cmp r0, #0");
        code_("beq {}f", end);
      }
      write_pixels(1);
      if (run_.has_pairs) code_("{}:", end);
    }
    code_("add sp, #8");
    code_("vpop {{d8-d15}}");
    code_("pop {{r4-r11, pc}}");
    return code_;
  }

 private:
  // Leaves in r0 the pixels that remain: none or one.
  void write_pairs() {
    const int start = code_.fresh_label();
    const int test = code_.fresh_label();
    if (run_.has_single) {
      code_("ldr r0, [sp]");
      code_("b {}f", test);
    }
    code_("{}:", start);
    code_.add(kInputs[1], kInputs[0], run_.input_step);
    write_pixels(2);
    code_.add(kInputs[0], kInputs[1], run_.input_step);
    const int32_t written = (run_.channels + kBlockFilters - 1) / kBlockFilters * kBlockFilters;
    code_.add(kOutput, kOutput, 2 * int64_t{run_.output_step} - written);
    code_("ldr r0, [sp]");
    code_("subs r0, #2");
    code_("str r0, [sp]");
    if (!run_.has_single) return code_("bne {}b", start);
    code_("{}:", test);
    code_("cmp r0, #2");
    code_("bge {}b", start);
  }

  void write_pixels(int pixels) {
    const int32_t blocks = run_.channels / kBlockFilters;
    const int32_t rest = run_.channels % kBlockFilters;
    const int64_t copies = pixels == 1 && run_.has_pairs ? kMostOddCopies : kMostCopies;
    code_("ldr {}, [sp, #4]", kStream);
    for (int chunk = 0; chunk < chunks_ && holds_inputs_; ++chunk) {
      for (int pixel = 0; pixel < pixels; ++pixel)
        load_input(pixel, 2 * chunk + pixel, chunk == chunks_ - 1);
    }
    code_.repeat(blocks, 1, kBlocksLeft, [&] { write_block(pixels, kBlockFilters, copies); });
    if (rest > 0) write_block(pixels, rest, blocks > 0 ? kMostOddCopies : copies);
  }

  void write_block(int pixels, int filters, int64_t copies) {
    code_.note("Start a block at its biases.");
    if (pixels == 2) code_("ldm {}, {{r8, r10, r12, lr}}", kStream);
    code_("ldm {}!, {{r0, r2, r4, r6}}", kStream);
    code_.repeat(chunks_ - 1, copies, kDepthLeft, [&] { multiply(pixels, filters, false); });
    if (chunks_ - 1 > copies) requantiser_.set_zero_point(code_, kDepthLeft);
    multiply(pixels, filters, true);
    code_.add(kStream, kStream, gap_behind(filters, run_.depth));
    store(pixels, filters);
  }

  void select_last_bytes() {
    if (last_bytes_ == kVectorBytes) return;
    code_.set("r0", last_bytes_);
    code_("vctp.8 r0");
  }

  // The last chunk takes the pointer back to the first.
  void load_input(int pixel, int vector, bool is_last) {
    code_.access({"vldrb", "u8", is_last && last_bytes_ < kVectorBytes}, vector, kInputs[pixel],
                 is_last ? last_bytes_ - run_.depth : kVectorBytes);
  }

  // What a short last chunk reads behind its weights lies in the stream, and meets zeros.
  void multiply(int pixels, int filters, bool is_last) {
    const int inputs = holds_inputs_ && is_last ? 2 * (chunks_ - 1) : 0;
    for (int filter = 0; filter < filters; ++filter) {
      const int weights = kFirstResult + filter % 2;
      code_.access({"vldrb", "u8"}, weights, kStream, is_last ? last_bytes_ : kVectorBytes);
      for (int pixel = 0; pixel < pixels; ++pixel) {
        if (filter == 0 && !holds_inputs_) load_input(pixel, pixel, is_last);
        code_("vmladava.s8 {}, q{}, q{}", kSums[pixel][filter], inputs + pixel, weights);
      }
    }
  }

  void store(int pixels, int filters) {
    for (int pixel = 0; pixel < pixels; ++pixel) {
      for (const int lane : {0, 1}) {
        code_("vmov q{0}[{1}], q{0}[{2}], {3}, {4}", kFirstResult + pixel, lane + 2, lane,
              kSums[pixel][lane], kSums[pixel][lane + 2]);
      }
    }
    if (pixels == 2) {
      requantiser_.rescale(code_, {kFirstResult, kFirstResult + 1}, kStream, kSpare);
    } else {
      requantiser_.rescale(code_, {kFirstResult}, kStream, kSpare);
    }
    requantiser_.narrow(code_, kFirstResult, kFirstResult + pixels - 1, kDepthLeft, kSpare);
    const Access store = {"vstrb", "32", filters < kBlockFilters};
    if (store.is_predicated) {
      code_.set("r0", filters);
      code_("vctp.32 r0");
    }
    if (pixels == 2) {
      code_("vrev32.16 q{}, q{}", kFirstResult + 1, kFirstResult);
      code_.access(store, kFirstResult, kOutput, run_.output_step);
      code_.access(store, kFirstResult + 1, kOutput, kBlockFilters - run_.output_step);
    } else {
      code_.access(store, kFirstResult, kOutput, kBlockFilters);
    }
    if (store.is_predicated) select_last_bytes();
  }

  const Run& run_;
  const Requantiser& requantiser_;
  int32_t chunks_;  // of a vector each
  int32_t last_bytes_;
  bool holds_inputs_;
  Code code_;
};

}  // namespace

std::string define_product(firmware::Operation& operation, const Run& run, const Filters& filters) {
  return ProductWriter(run, filters.requantiser)
      .write()
      .define(operation,
              fmt::format("Applies {} filters to {} bytes of each pixel.", run.channels, run.depth),
              fmt::format("product_{}x{}", run.channels, run.depth), kRunParameters);
}

void add_product_stream(Stream& stream, const Run& run, const Filters& filters, int32_t first) {
  for (int32_t block = 0; block < run.channels; block += kBlockFilters) {
    std::array<int32_t, kBlockFilters> channels{};
    for (int32_t i = 0; i < kBlockFilters; ++i)
      channels[i] = block + i < run.channels ? first + block + i : -1;
    for (const int32_t channel : channels)
      stream.add_word(channel < 0 ? 0 : filters.biases[channel]);
    const int32_t count = std::min(run.channels - block, kBlockFilters);
    for (int32_t chunk = 0; chunk < run.depth; chunk += kVectorBytes) {
      for (const int32_t channel : std::span(channels).first(count)) {
        for (int32_t i = chunk; i < std::min(chunk + kVectorBytes, run.depth); ++i)
          stream.add_byte(filters.weight(channel, i));
      }
    }
    for (int32_t i = 0; i < gap_behind(count, run.depth); ++i) stream.add_byte(0);
    filters.requantiser.add_scales(stream, channels);
  }
}

}  // namespace opwright::aot::helium
