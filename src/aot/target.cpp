#include "aot/target.h"

#include "firmware/lowerings.h"

namespace opwright::aot {

std::span<const Target> targets() {
  using enum InstructionSet;
  constexpr std::string_view kM55 = "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard";
  static constexpr Target kTargets[] = {
      {"host", kPortable},
      {"portable", kPortable},
      {"cortex-m4", kDsp, "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
       "mps2-an386"},
      {"cortex-m7", kDsp, "-mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16",
       "mps2-an500"},
      {"cortex-m33", kDsp, "-mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16",
       "mps2-an505"},
      {"cortex-m55", kHelium, kM55, "mps3-an547"},
      {"apollo510_evb", kHelium, kM55, "mps3-an547"}};
  return kTargets;
}

const Target& target_named(std::string_view name) {
  std::string names;
  for (const Target& target : targets()) {
    if (target.name == name) return target;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", target.name);
  }
  fail(OW_INVALID_ARGUMENT, "there is no target '{}'. There are: {}", name, names);
}

void prefer(firmware::Lowering& portable, bool (*lower)(firmware::Operation&)) {
  portable = [lower, otherwise = portable](firmware::Operation& operation) {
    if (!lower(operation)) otherwise(operation);
  };
}

firmware::Lowerings lowerings_for(const Target& target) {
  firmware::Lowerings lowerings = firmware::portable_lowerings();
  if (target.instructions == InstructionSet::kDsp) add_dsp_lowerings(lowerings);
  if (target.instructions == InstructionSet::kHelium) add_helium_lowerings(lowerings);
  return lowerings;
}

}  // namespace opwright::aot
