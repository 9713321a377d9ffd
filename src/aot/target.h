#pragma once

#include <span>
#include <string_view>

#include "firmware/operation.h"

namespace opwright::aot {

enum class InstructionSet { kPortable, kDsp, kHelium };

struct Target {
  std::string_view name;
  InstructionSet instructions;
  std::string_view flags;  // for arm-none-eabi-gcc; empty where the host's compiler builds it
  std::string_view board;  // QEMU's
};

std::span<const Target> targets();
// Throws, with the names that exist, if there is none.
const Target& target_named(std::string_view name);

firmware::Lowerings lowerings_for(const Target& target);

// `lower` returns false, having done nothing, for what it leaves to the portable lowering.
void prefer(firmware::Lowering& portable, bool (*lower)(firmware::Operation&));

// Each wraps the portable lowerings, and leaves to them what it does not do better.
void add_dsp_lowerings(firmware::Lowerings& lowerings);
void add_helium_lowerings(firmware::Lowerings& lowerings);

}  // namespace opwright::aot
