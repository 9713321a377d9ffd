#include "aot/dsp/product.h"

#include <algorithm>

namespace opwright::aot::dsp {
namespace {

// A step takes four weights of each filter of a block.
constexpr int kStepsPerTurn = 8;

struct Form {
  Operand operand;
  bool is_packed;

  int pixels() const { return operand == Operand::kOneRow ? 1 : 3; }
  int filters() const { return operand == Operand::kOneRow ? 4 : 2; }
  // The register of a sum.
  int sum(int filter, int pixel = 0) const { return filter * pixels() + pixel; }
};

// r10 is free if the weights are not packed.
void write_pair(Assembly& code, const Form& form, int low, int weights, int first_input) {
  const auto multiply = [&](int filter, int by) {
    for (int pixel = 0; pixel < form.pixels(); ++pixel)
      code("smlad r{0}, r{1}, r{2}, r{0}", form.sum(filter, pixel), first_input + pixel, by);
  };
  if (!form.is_packed) code("sxtb16 r10, r{}, ror #8", weights);
  multiply(low + 1, form.is_packed ? weights : 10);
  code("sxtb16 r{0}, r{0}", weights);
  multiply(low, weights);
}

// Each of its instructions takes four bytes. r12 points into the operand, and lr into the filters.
void write_step(Assembly& code, const Form& form) {
  if (form.operand == Operand::kOneRow) {
    code("ldr r8, [r12], #4");
    code("ldm lr!, {{r4-r7}}");
    code("sxtb16 r9, r8, ror #8");
    code("sxtb16 r8, r8");
    for (int word = 0; word < 4; ++word)
      write_pair(code, form, word % 2 * 2, 4 + word, 8 + word / 2);
    return;
  }
  if (form.is_packed) code("ldm lr!, {{r9, r10}}");
  for (int word = 0; word < 2; ++word) {
    if (!form.is_packed) code("ldr r9, [lr], #4");
    code("ldm r12!, {{r6-r8}}");
    write_pair(code, form, 0, form.is_packed ? 9 + word : 9, 6);
  }
}

void write_biases(Assembly& code, const Form& form) {
  if (form.operand == Operand::kOneRow) return code("ldm lr!, {{r0-r3}}");
  code("ldm lr!, {{r0, r3}}");
  for (const int sum : {1, 2, 4, 5}) code("mov r{}, r{}", sum, sum / 3 * 3);
}

void write_results(Assembly& code, const Form& form, const Rounding& rounding) {
  constexpr std::string_view kPixels[] = {"[r6]", "[r6, r9]", "[r6, r9, lsl #1]"};
  for (int high = 1; form.is_packed && high < form.filters(); high += 2) {
    for (int pixel = 0; pixel < form.pixels(); ++pixel) {
      code("subs r{0}, r{0}, r{1}", form.sum(high, pixel), form.sum(high - 1, pixel));
      code("asrs r{0}, r{0}, #8", form.sum(high, pixel));
    }
  }
  code("ldrd r8, r9, [sp, #16]");
  code("ldrd r10, r11, [sp, #24]");
  for (int filter = 0; filter < form.filters(); ++filter) {
    code.note("The multiplier, and the shift with the channel above it.");
    code("ldm lr!, {{r6, r7}}");
    for (int pixel = 0; pixel < form.pixels(); ++pixel)
      rounding.write_scaling(code, form.sum(filter, pixel), 6, 7);
    code("add r6, r8, r7, lsr #8");
    for (int pixel = 0; pixel < form.pixels(); ++pixel) {
      rounding.write_saturation(code, form.sum(filter, pixel), 10, 11);
      code("strb r{}, {}", form.sum(filter, pixel), kPixels[pixel]);
    }
  }
}

Assembly product_code(const Form& form, const Rounding& rounding) {
  Assembly code;
  code("push {{r4-r11, lr}}");
  code("ldm r0, {{r4-r6, r9-r11}}");
  code("adr.w r0, 2f");
  code("add r4, r0");
  code("orr r4, r4, #1");
  code("add r5, r2");
  code("add r6, r1");
  code("mov r7, r1");
  code("mov r8, r3");
  code("mov lr, r2");
  code.note("The loop's entry, the filters' end, the operand's end and start, the output,");
  code.note("its channels, and the saturation.");
  code("push {{r4-r11}}");
  code("ldm sp, {{r9-r12}}");
  code("1:");
  write_biases(code, form);
  code("bx r9");
  code.note("ADR is right only in a section that is aligned to words.");
  code(".p2align 2");
  code("2:");
  code(".rept {}", kStepsPerTurn);
  write_step(code, form);
  code(".endr");
  code("cmp r12, r11");
  code("bne 2b");
  write_results(code, form, rounding);
  code("ldm sp, {{r9-r12}}");
  code("cmp lr, r10");
  code("bne 1b");
  code("add sp, #32");
  code("pop {{r4-r11, pc}}");
  return code;
}

bool can_be_high(const Filter& filter) {
  return filter.reach < (1 << 23) && std::ranges::count(filter.weights, INT8_MIN) == 0;
}

// The first half of the filters are high ones. A block is its biases, its steps and its factors.
std::vector<uint32_t> pack(const Form& form, const std::vector<Filter>& filters) {
  const size_t pairs = filters.size() / 2;
  const size_t block_pairs = form.filters() / 2;
  std::vector<uint32_t> words;
  for (size_t first = 0; first < pairs; first += block_pairs) {
    const auto each_pair = [&](auto visit) {
      for (size_t i = first; i < first + block_pairs; ++i) visit(filters[pairs + i], filters[i]);
    };
    each_pair([&](const Filter& low, const Filter& high) {
      words.push_back(low.bias);
      words.push_back(form.is_packed ? 256 * high.bias + low.bias : high.bias);
    });
    for (size_t word = 0; word < filters[0].weights.size() / 2; ++word) {
      // SXTB16 pairs the even bytes of a word, and the odd ones.
      const size_t k = word / 2 * 4 + word % 2;
      each_pair([&](const Filter& low, const Filter& high) {
        const auto half = [&](size_t i) {
          return 256 * high.weights[i] + (form.is_packed ? low.weights[i] : low.weights[i] & 0xff);
        };
        words.push_back(halves(half(k), half(k + 2)));
      });
    }
    each_pair([&](const Filter& low, const Filter& high) {
      for (const Filter* filter : {&low, &high}) {
        words.push_back(filter->factor.multiplier);
        words.push_back(filter->factor.shift | static_cast<uint32_t>(filter->channel) << 8);
      }
    });
  }
  return words;
}

}  // namespace

Product define_product(firmware::Operation& operation, Operand operand, std::vector<Filter> filters,
                       const Rounding& rounding) {
  const auto channels = static_cast<int32_t>(filters.size());
  const auto steps = static_cast<int32_t>(filters[0].weights.size() / 4);
  Form form = {operand, false};
  // A block is filled up with copies of a filter, which write the same byte again.
  std::stable_partition(filters.begin(), filters.end(), can_be_high);
  while (filters.size() % form.filters() != 0) filters.insert(filters.begin(), Filter(filters[0]));
  form.is_packed = can_be_high(filters[filters.size() / 2 - 1]);

  const bool is_row = operand == Operand::kOneRow;
  const std::string name = fmt::format("ow_dsp_multiply_{}{}{}", is_row ? "row" : "patches",
                                       form.is_packed ? "_packed" : "", rounding.suffix());
  operation.define(product_code(form, rounding)
                       .function(is_row ? "Multiplies one row of bytes by four filters at a time."
                                        : "Multiplies three patches by two filters at a time.",
                                 name,
                                 {"const ow_dsp_product* p", "const int8_t* operand",
                                  "const uint32_t* filters", "int8_t* output"}));
  Assembly step;
  write_step(step, form);
  const int32_t skipped = (kStepsPerTurn - steps % kStepsPerTurn) % kStepsPerTurn;
  const firmware::Tensor packed = operation.constant("filters", pack(form, filters));
  return {name,
          {.entry = skipped * 4 * static_cast<int32_t>(step.size()),
           .filter_bytes = static_cast<int32_t>(packed.bytes()),
           .operand_bytes = steps * (is_row ? 4 : 24),
           .channels = channels,
           .saturation = rounding.saturation()},
          packed};
}

}  // namespace opwright::aot::dsp
