// ADD of int8, four elements at a time, with all its numbers in registers.
#include "aot/helium/kernels.h"
#include "firmware/kernels/bytes.h"

namespace opwright::aot::helium {
namespace {

using firmware::ow_scale;
using firmware::SumScales;

// The inputs' terms are in q0 and q1.
constexpr int kSpare = 2;
constexpr int kLeast = 3;
constexpr int kMost = 4;
constexpr int kFirstUnit = 5;
constexpr std::string_view kOffsets[2] = {"r4", "r5"};
constexpr std::string_view kMultipliers[3] = {"r6", "r7", "r8"};
constexpr std::string_view kZeroPoint = "r12";

void fill(Code& code, int vector, int32_t value) {
  code.set(kZeroPoint, value);
  code("vdup.32 q{}, {}", vector, kZeroPoint);
}

// As in requantise.h, but for one scale.
void rescale(Code& code, int vector, std::string_view multiplier, int32_t shift,
             bool keeps_negatives) {
  code("vqrdmulh.s32 q{0}, q{0}, {1}", vector, multiplier);
  if (shift == 0) return;
  if (keeps_negatives) {
    code("vshr.s32 q{}, q{}, #31", kSpare, vector);
    code("vadd.i32 q{0}, q{0}, q{1}", vector, kSpare);
  }
  code("vrshr.s32 q{0}, q{0}, #{1}", vector, -shift);
}

}  // namespace

std::string define_add(firmware::Operation& operation, const SumScales& sum) {
  Code code;
  code("push {{r4-r8, lr}}");
  code("vpush {{d8-d13}}");
  for (const int i : {0, 1}) {
    const auto [zero_point, scale] = sum.inputs[i];
    const int32_t unit = 1 << (sum.left_shift - (is_half(scale) ? 1 : 0));
    fill(code, kFirstUnit + i, unit);
    code.set(kOffsets[i], -zero_point * unit);
    if (!is_half(scale)) code.set(kMultipliers[i], scale.multiplier);
  }
  code.set(kMultipliers[2], sum.output.scale.multiplier);
  fill(code, kLeast, sum.bounds.least);
  fill(code, kMost, sum.bounds.most);
  code.set(kZeroPoint, sum.output.zero_point);
  code("ldr r0, [r0]");
  code("dlstp.32 lr, r0");
  code("1:");
  for (const int i : {0, 1}) {
    const ow_scale scale = sum.inputs[i].scale;
    code.access({"vldrb", "s32"}, i, i == 0 ? "r1" : "r2", 4);
    code("vmlas.s32 q{}, q{}, {}", i, kFirstUnit + i, kOffsets[i]);
    if (!is_half(scale)) rescale(code, i, kMultipliers[i], scale.shift, true);
  }
  code("vadd.i32 q0, q0, q1");
  rescale(code, 0, kMultipliers[2], sum.output.scale.shift,
          sum.bounds.least < sum.output.zero_point);
  code("vadd.i32 q0, q0, {}", kZeroPoint);
  code("vmax.s32 q0, q0, q{}", kLeast);
  code("vmin.s32 q0, q0, q{}", kMost);
  code.access({"vstrb", "32"}, 0, "r3", 4);
  code("letp lr, 1b");
  code("vpop {{d8-d13}}");
  code("pop {{r4-r8, pc}}");
  return code.define(
      operation, "Adds two tensors with different scales.", "add",
      {"const ow_length* elements", "const int8_t* first", "const int8_t* second", "int8_t* sum"});
}

bool lower_add(firmware::Operation& operation) {
  const firmware::Tensor& first = operation.input(0);
  const firmware::Tensor& second = operation.input(1);
  const firmware::Tensor& output = operation.output();
  if (output.dtype() != OW_DTYPE_INT8 || output.count() == 0 || first.type != output.type ||
      second.type != output.type)
    return false;
  operation.call({define_add(operation, sum_scales_of(operation))},
                 firmware::ow_length{static_cast<int32_t>(output.count())},
                 {in(first), in(second), out(output)});
  operation.may_overwrite(first);
  operation.may_overwrite(second);
  return true;
}

}  // namespace opwright::aot::helium
