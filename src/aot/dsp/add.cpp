#include "aot/dsp/add.h"

#include "aot/dsp/rescaling.h"
#include "firmware/kernels/bytes.h"

namespace opwright::aot::dsp {
namespace {

using firmware::SumScales;

constexpr int64_t kLeastCount = 512;

Assembly sum_code(const Rounding& rounding, int32_t coarser_shift) {
  Assembly code;
  code("push {{r4-r9, lr}}");
  code("ldr r12, [sp, #28]");
  code("add r12, r3");
  code.note("The table starts with the factor and the saturation.");
  code("ldm r0!, {{r6-r9}}");
  code("1:");
  code("ldrb r5, [r2], #1");
  code("ldrsb r4, [r1], #1");
  code("ldr r5, [r0, r5, lsl #2]");
  code("add r4, r5, r4, lsl #{}", coarser_shift);
  rounding.write_scaling(code, 4, 6, 7);
  rounding.write_saturation(code, 4, 8, 9);
  code("strb r4, [r3], #1");
  code("cmp r3, r12");
  code("bne 1b");
  code("pop {{r4-r9, pc}}");
  return code;
}

}  // namespace

std::optional<Sum> define_sum(firmware::Operation& operation, const SumScales& scales,
                              int64_t count) {
  const size_t coarser = is_half(scales.inputs[0].scale) ? 0 : 1;
  const std::optional<Factor> factor = factor_of(scales.output.scale);
  if (count < kLeastCount || !factor || !is_half(scales.inputs[coarser].scale)) return {};
  const auto term = [&](const SumScales::Term& input, int32_t value) {
    return firmware::ow_rescale((value - input.zero_point) * (1 << scales.left_shift),
                                input.scale.multiplier, input.scale.shift);
  };
  const Rounding rounding(scales.output.zero_point, scales.bounds);
  std::vector<int32_t> table = {static_cast<int32_t>(factor->multiplier),
                                static_cast<int32_t>(factor->shift), rounding.saturation().offset,
                                rounding.saturation().ceiling};
  for (int byte = 0; byte <= UINT8_MAX; ++byte)
    table.push_back(term(scales.inputs[coarser], 0) +
                    term(scales.inputs[1 - coarser], static_cast<int8_t>(byte)));
  const std::string name = "ow_dsp_sum" + rounding.suffix();
  operation.define(sum_code(rounding, scales.left_shift - 1)
                       .function("Adds one input, shifted, to the table's term for the other.",
                                 name,
                                 {"const int32_t* table", "const int8_t* coarser",
                                  "const int8_t* finer", "int8_t* output", "int32_t count"}));
  return Sum{name, operation.constant("terms", table), coarser};
}

bool lower_add(firmware::Operation& operation) {
  const firmware::Tensor& output = operation.output();
  if (output.dtype() != OW_DTYPE_INT8 || operation.input(0).dims() != output.dims() ||
      operation.input(1).dims() != output.dims())
    return false;
  const std::optional<Sum> sum =
      define_sum(operation, firmware::sum_scales_of(operation), output.count());
  if (!sum) return false;
  operation.call({fmt::format("ow_dsp_add<{}>", sum->function)},
                 firmware::ow_length{static_cast<int32_t>(output.count())},
                 {in(sum->table), in(operation.input(sum->coarser)),
                  in(operation.input(1 - sum->coarser)), out(output)});
  operation.may_overwrite(operation.input(0));
  operation.may_overwrite(operation.input(1));
  return true;
}

}  // namespace opwright::aot::dsp
