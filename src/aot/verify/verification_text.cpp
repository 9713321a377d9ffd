#include <algorithm>

#include "aot/display.h"
#include "aot/verify/verify.h"
#include "base/words.h"

namespace opwright::aot {
namespace {

std::string describe_operators(const Measurements& measured, const ModuleFacts& module) {
  const std::vector<const firmware::Step*> operators = module.operators();
  size_t width = std::string_view("operator").size();
  for (const firmware::Step* step : operators) width = std::max(width, step->name.size());
  std::string text =
      fmt::format("  {:{}}  instructions   share  per multiply\n", "operator", width);
  for (size_t i = 0; i < operators.size(); ++i) {
    const uint64_t count = measured.operator_instructions[i];
    const double total = std::max({measured.instructions, count, uint64_t{1}});
    text += fmt::format("  {:{}}  {:>12}  {:5.1f}%", operators[i]->name, width, grouped(count),
                        100.0 * count / total);
    if (operators[i]->multiplies > 0)
      text += fmt::format("  {:12.2f}", static_cast<double>(count) / operators[i]->multiplies);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string verdict_of(const Verification& result, const ModuleFacts& module) {
  const bool is_smoke = result.golden_name.empty();
  std::string text =
      is_smoke ? "Smoke check passed" : "Verified against " + printable(result.golden_name);
  text += result.measurements ? " under QEMU, " + result.measurements->board : " on this host";
  text += ": " + counted(result.samples, is_smoke ? "seeded sample" : "sample");
  if (result.carries_state) text += " with state carried";
  if (result.outputs_compared == 0) return text + "; no values were compared.";
  text += fmt::format(", {} of {}", result.outputs_compared,
                      counted(module.program.outputs.size(), "output"));
  if (result.taps_known > 0)
    text += fmt::format(", {} of {}", result.taps_compared, counted(result.taps_known, "tap"));
  text += is_smoke ? ", compared with opwright's own portable kernels and no trusted values." : ".";
  if (!result.largest_real_error) return text + " Integers must be equal.";
  return text +
         fmt::format(
             " A float may differ by {:.0e} of its size plus {:.0e} of its output's largest; "
             "the largest difference is {:.2g}.",
             kRelativeTolerance, kRangeTolerance, *result.largest_real_error);
}

std::string describe(const Verification& verification, const ModuleFacts& module) {
  std::string text = verdict_of(verification, module) + "\n";
  const auto add = [&](std::string_view label, uint64_t value, std::string_view unit) {
    text += fmt::format("  {:12}  {:>13} {}\n", label, grouped(value), unit);
  };
  add("arena", module.arena_bytes(), "bytes");
  if (!verification.measurements) {
    add("constants", module.constant_bytes(), "bytes");
    return text + "  Instructions, code and stack are measured only for a Cortex-M target.\n";
  }
  const Measurements& measured = *verification.measurements;
  add("stack", measured.stack_bytes, "bytes");
  add("flash", measured.code_bytes + measured.constant_bytes, "bytes");
  add("  code", measured.code_bytes, "bytes, with the C library and the harness");
  add("  constants", measured.constant_bytes, "bytes");
  add("instructions", measured.instructions, "for a run; these are not cycles");
  return text + "\n" + describe_operators(measured, module);
}

}  // namespace opwright::aot
