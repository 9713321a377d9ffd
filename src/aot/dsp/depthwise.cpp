// For each row of the output and each four channels, the input's rows are widened into a strip.
// SMLAD then takes two rows of a column at once, and a window is consecutive words of the strip.
#include <algorithm>

#include "aot/dsp/layer.h"
#include "firmware/window.h"

namespace opwright::aot::dsp {
namespace {

constexpr int kLanes = 4;
// The code is unrolled over a window, and its steps are immediate operands.
constexpr int64_t kMostTaps = 128;
constexpr int64_t kMostStep = 4095;

// A word of the strip, or of the weights: two rows of one channel, or else an odd last row of two.
struct Word {
  int row;
  int lane;  // the other of two is two further on
  bool is_pair;
};

struct Form {
  int rows;
  int columns;
  int stride;
  int dilation;
  int multiplier;

  int column_bytes() const { return rows * kLanes * 2; }
  int strip_start() const { return rows * 4; }
  int block_bytes() const { return kLanes * 12 + columns * column_bytes(); }
  std::vector<Word> column_words() const {
    std::vector<Word> words;
    for (int row = 0; row < rows; row += 2) {
      const bool is_pair = row + 1 < rows;
      for (int lane = 0; lane < (is_pair ? kLanes : 2); ++lane)
        words.push_back({row, lane, is_pair});
    }
    return words;
  }
};

// The offsets of what the function keeps on its stack.
enum Slot {
  kOutput = 0,
  kStripEnd = 4,
  kScratch = 20,
  kFirstColumn = 24,
  kFiltersEnd = 28,
  kOutputRow = 32,
  kFirstIndex = 36,
  kFrameBytes = 44
};

// Two or three rows, or a single one. r10 is the first of the four channels.
void write_widening(Assembly& code, const Form& form, int first, int rows) {
  code("ldrd r3, r11, [sp, #{}]", +kScratch);
  for (int row = 0; row < rows; ++row) {
    code("ldr r{}, [r3, #{}]", row, 4 * (first + row));
    code("add r{}, r10", row);
  }
  if (first > 0) code("addw r11, r11, #{}", first * kLanes * 2);
  code("ldrd r3, r12, [sp, #{}]", +kFirstIndex);
  code("2:");
  const int odd = rows == 1 ? 4 : 8;
  if (rows > 1) {
    code("ldr r5, [r0, r3]");
    code("ldr r7, [r1, r3]");
  }
  if (rows != 2) code("ldr r{}, [r{}, r3]", odd, rows - 1);
  if (rows > 1) {
    code("pkhbt r4, r5, r7, lsl #16");
    code("pkhtb r6, r7, r5, asr #16");
  }
  for (int word = 4; word < 4 + 2 * rows; word += 2) {
    code("sxtb16 r{}, r{}, ror #8", word + 1, word);
    code("sxtb16 r{0}, r{0}", word);
  }
  code("stm r11!, {{r4-r{}}}", 3 + 2 * rows);
  if (rows < form.rows) code("addw r11, r11, #{}", (form.rows - rows) * kLanes * 2);
  code("adds r3, r3, r12");
  code("bne 2b");
}

// The sums are r4 to r7. r12 points into the strip, and lr into the filters.
void write_products(Assembly& code, const std::vector<Word>& words) {
  for (size_t first = 0; first < words.size(); first += 4) {
    const size_t count = std::min<size_t>(4, words.size() - first);
    code("ldm r12!, {{r0-r{}}}", count - 1);
    code("ldm lr!, {{r8-r{}}}", 7 + count);
    for (size_t i = 0; i < count; ++i) {
      const Word& word = words[first + i];
      code("{0} r{1}, r{2}, r{3}, r{1}", word.is_pair ? "smlad" : "smlabb", 4 + word.lane, i,
           8 + i);
      if (!word.is_pair) code("smlatt r{0}, r{1}, r{2}, r{0}", 6 + word.lane, i, 8 + i);
    }
  }
}

void write_pixel(Assembly& code, const Form& form, const Rounding& rounding) {
  code("ldm lr!, {{r4-r7}}");
  const std::vector<Word> column = form.column_words();
  std::vector<Word> run;
  for (int x = 0; x < (form.dilation == 1 ? form.columns : 1); ++x)
    run.insert(run.end(), column.begin(), column.end());
  for (int x = 0; x < (form.dilation == 1 ? 1 : form.columns); ++x) {
    if (x > 0) code("addw r12, r12, #{}", (form.dilation - 1) * form.column_bytes());
    write_products(code, run);
  }
  code("ldm lr, {{r0-r3, r8-r11}}");
  for (int lane = 0; lane < kLanes; ++lane) rounding.write_scaling(code, 4 + lane, 8 + lane, lane);
  code("ldm sp, {{r0-r3, r8}}");
  for (int lane = 0; lane < kLanes; ++lane) {
    rounding.write_saturation(code, 4 + lane, 3, 8);
    code("strb r{}, [r0, #{}]", 4 + lane, lane * form.multiplier);
  }
  code("add r0, r2");
  code("str r0, [sp, #{}]", +kOutput);
  code("subw lr, lr, #{}", form.block_bytes() - kLanes * 8);
  const int back = (form.columns - 1) * form.dilation + 1 - form.stride;
  if (back != 0)
    code("{} r12, r12, #{}", back > 0 ? "subw" : "addw", std::abs(back) * form.column_bytes());
}

Assembly row_code(const Form& form, const Rounding& rounding) {
  Assembly code;
  code("push {{r4-r11, lr}}");
  code("mov lr, r2");
  code("ldm r0, {{r4-r11}}");
  code("add r4, r1");
  code("add r5, r1");
  code("add r2, r8");
  code("negs r6, r6");
  code.note("From the top: the output, the strip's end, the output's channels, the saturation,");
  code.note("the scratch, the first column, the filters' end, the output's row, the first index");
  code.note("from the end of a row, and the input's channels.");
  code("push {{r2, r3, r6, r7}}");
  code("push {{r1, r5}}");
  code("push {{r3, r4, r9-r11}}");
  code("1:");
  code.note("The first input channel of this block, and its first output channel.");
  code("ldm lr!, {{r10, r11}}");
  code("ldr r0, [sp, #{}]", +kOutputRow);
  code("add r0, r11");
  code("str r0, [sp, #{}]", +kOutput);
  for (int first = 0; first < form.rows;) {
    const int rows = form.rows - first <= 3 ? form.rows - first : 2;
    write_widening(code, form, first, rows);
    first += rows;
  }
  code("ldr r12, [sp, #{}]", +kScratch);
  code("addw r12, r12, #{}", form.strip_start());
  code("3:");
  write_pixel(code, form, rounding);
  code("cmp r12, r1");
  code("bne 3b");
  code("addw lr, lr, #{}", form.block_bytes());
  code("ldr r0, [sp, #{}]", +kFiltersEnd);
  code("cmp lr, r0");
  code("bne 1b");
  code("add sp, #{}", +kFrameBytes);
  code("pop {{r4-r11, pc}}");
  return code;
}

void pack_block(std::vector<uint32_t>& words, const Form& form, const Layer& layer, int32_t input,
                int32_t output) {
  const auto filter = [&](int lane) -> const Filter& {
    return layer.filters[output + lane * form.multiplier];
  };
  words.push_back(input);
  words.push_back(output);
  for (int lane = 0; lane < kLanes; ++lane) words.push_back(filter(lane).bias);
  for (int x = 0; x < form.columns; ++x) {
    const auto weight = [&](int lane, int row) {
      return filter(lane).weights[row * form.columns + x];
    };
    for (const auto& [row, lane, is_pair] : form.column_words())
      words.push_back(
          halves(weight(lane, row), is_pair ? weight(lane, row + 1) : weight(lane + 2, row)));
  }
  for (int lane = 0; lane < kLanes; ++lane) words.push_back(filter(lane).factor.shift);
  for (int lane = 0; lane < kLanes; ++lane) words.push_back(filter(lane).factor.multiplier);
}

std::vector<uint32_t> pack(const Form& form, const Layer& layer) {
  std::vector<uint32_t> words;
  for (int32_t next = 0; next < layer.groups; next += kLanes) {
    // The last block may go over some channels again.
    const int32_t input = std::min(next, layer.groups - kLanes);
    for (int32_t i = 0; i < form.multiplier; ++i)
      pack_block(words, form, layer, input, input * form.multiplier + i);
  }
  return words;
}

std::string define_row(firmware::Operation& operation, const Form& form, const Rounding& rounding) {
  std::string name = fmt::format("ow_dsp_filter_{}x{}", form.rows, form.columns);
  if (form.stride > 1) name += fmt::format("_stride{}", form.stride);
  if (form.dilation > 1) name += fmt::format("_dilation{}", form.dilation);
  if (form.multiplier > 1) name += fmt::format("_times{}", form.multiplier);
  name += rounding.suffix();
  operation.define(row_code(form, rounding)
                       .function("One row of a depthwise convolution, four channels at a time.",
                                 name,
                                 {"const ow_dsp_strip* p", "int8_t* scratch",
                                  "const uint32_t* filters", "int8_t* output"}));
  return name;
}

// A row of the output is written while all of its inputs are still read.
size_t lead_of_rows(const firmware::ow_window& w) {
  int64_t lead = 0;
  for (int64_t row = 0; row < int64_t{w.batches} * w.y.output; ++row) {
    const int64_t top =
        std::clamp<int64_t>(row % w.y.output * w.y.stride - w.y.before, 0, w.y.input);
    lead = std::max(lead, (row + 1) * w.x.output * w.output_channels -
                              (row / w.y.output * w.y.input + top) * w.x.input * w.input_channels);
  }
  return lead;
}

}  // namespace

bool lower_depthwise(firmware::Operation& operation, const Layer& layer) {
  const firmware::ow_window& w = layer.window;
  const Form form = {w.y.filter, w.x.filter, w.x.stride, w.x.dilation,
                     w.output_channels / w.input_channels};
  if (layer.groups != w.input_channels || layer.groups < kLanes ||
      int64_t{form.rows} * form.columns > kMostTaps || form.multiplier > kMostStep / kLanes)
    return false;
  const int32_t reach = reach_of(w.x);
  const int32_t width = (w.x.output - 1) * form.stride + reach;
  const int32_t read = std::min(w.x.input, width - w.x.before);
  if (std::max(reach, form.stride) > kMostStep / form.column_bytes() || read <= 0 ||
      width > INT32_MAX / 2 / form.column_bytes())
    return false;

  const auto column = [&](int32_t x) { return form.strip_start() + x * form.column_bytes(); };
  const firmware::Tensor filters = operation.constant("filters", pack(form, layer));
  const firmware::ow_dsp_depthwise parameters = {
      .strip = {.end = column(w.x.output * form.stride),
                .first = column(w.x.before),
                .read_bytes = read * w.input_channels,
                .input_channels = w.input_channels,
                .filter_bytes = static_cast<int32_t>(filters.bytes()),
                .output_channels = w.output_channels,
                .saturation = layer.rounding.saturation()},
      .window = w,
      .zero_point = layer.input_zero_point,
      .padding = column(width),
      .padding_bytes = is_padded(w.y) ? read * w.input_channels : 0};
  const firmware::Tensor scratch = operation.scratch(parameters.padding + parameters.padding_bytes);
  operation.call(
      {fmt::format("ow_dsp_filter_rows<{}>", define_row(operation, form, layer.rounding))},
      parameters, {in(operation.input(0)), in(filters), out(scratch), out(operation.output())});
  operation.may_trail(operation.input(0), lead_of_rows(w));
  operation.count_multiplies(layer.multiplies);
  return true;
}

}  // namespace opwright::aot::dsp
