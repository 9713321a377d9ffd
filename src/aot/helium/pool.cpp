// A kernel reduces one ow_patch to a pixel, a vector of channels at a time.
#include <algorithm>

#include "aot/helium/kernels.h"
#include "firmware/layer_lowerings.h"
#include "firmware/window.h"

namespace opwright::aot::helium {
namespace {

using namespace firmware;

// With m = 2^31 / n + 1, v * m >> 31 is v / n for all v below 2^31 / n. Here v is at most 128.5 n.
constexpr int64_t kMostAveraged = 4000;

constexpr std::string_view kRows = "r3";
constexpr std::string_view kColumns = "r4";
constexpr std::string_view kRounding = "r5";
constexpr std::string_view kRowGap = "r6";
constexpr std::string_view kChannelsLeft = "r7";

void prepare_division(Code& code) {
  code("mul {}, {}, {}", kRounding, kRows, kColumns);
  code("mov r0, #0x80000000");
  code("udiv r0, r0, {}", kRounding);
  code("add r0, #1");
  code("vdup.32 q3, r0");
  code("bic {}, #1", kRounding);
}

void divide(Code& code) {
  code.note("Divide the magnitude, with ties upwards, and restore the sign.");
  code("vshr.s32 q1, q0, #31");
  code("vabs.s32 q0, q0");
  code("vadd.i32 q0, q0, q0");
  code("vadd.i32 q0, q0, {}", kRounding);
  code("vmulh.u32 q0, q0, q3");
  code("veor q0, q0, q1");
  code("vsub.i32 q0, q0, q1");
}

std::string define_pool(Operation& operation, const ow_window& window, bool is_max) {
  const int32_t channels = window.input_channels;
  const int32_t lanes = is_max ? kVectorBytes : 4;
  const int32_t bits = 8 * kVectorBytes / lanes;
  const bool is_odd = channels % lanes != 0;
  Code code;
  code("push {{r4-r7, lr}}");
  code("ldrd {}, {}, [r0]", kRows, kColumns);
  if (!is_max) prepare_division(code);
  code.set(kChannelsLeft, channels);
  code.set(kRowGap, window.x.input);
  code("sub {}, {}", kRowGap, kColumns);
  code("mul {0}, {1}, {0}", kRowGap, kChannelsLeft);
  code("1:");
  if (is_odd) code("vctp.{} {}", bits, kChannelsLeft);
  code("vmov.i8 q0, #{}", is_max ? 0x80 : 0);
  code("mov r0, r1");
  code("mov r12, {}", kRows);
  code("2:");
  code("dls lr, {}", kColumns);
  code("3:");
  code.access({"vldrb", is_max ? "u8" : "s32", is_odd}, 1, "r0", channels);
  code("{} q0, q0, q1", is_max ? "vmax.s8" : "vadd.i32");
  code("le lr, 3b");
  code("add r0, {}", kRowGap);
  code("subs r12, #1");
  code("bne 2b");
  if (!is_max) divide(code);
  clamp_bytes(code, 0,
              quantised_bounds(operation.whole("fused_activation_function"), operation.output()),
              1);
  code.access({"vstrb", is_max ? "8" : "32", is_odd}, 0, "r2", lanes);
  code.add("r1", "r1", lanes);
  code("subs {}, #{}", kChannelsLeft, lanes);
  code("bgt 1b");
  code("pop {{r4-r7, pc}}");
  const std::string_view kind = is_max ? "maximum" : "average";
  return code.define(operation, fmt::format("The {} of each of {} channels.", kind, channels),
                     fmt::format("{}_{}", kind, channels),
                     {"const ow_patch* patch", "const int8_t* input", "int8_t* output"});
}

}  // namespace

bool lower_pool(Operation& operation) {
  const Tensor& input = operation.input(0);
  if (input.dtype() != OW_DTYPE_INT8 || operation.output().count() == 0) return false;
  const ow_window window = pool_window_of(operation);
  const bool is_max = operation.key() == "MAX_POOL_2D";
  const int64_t terms = int64_t{std::min(window.y.filter, window.y.input)} *
                        std::min(window.x.filter, window.x.input);
  if (!is_max && terms > kMostAveraged) return false;
  operation.call({fmt::format("ow_pool_patches<{}>", define_pool(operation, window, is_max))},
                 window, {in(input), out(operation.output())});
  // A result can only replace inputs of channels that are done.
  operation.may_trail(input, lead_of(window, 1));
  return true;
}

}  // namespace opwright::aot::helium
