#include "toolchain/checked_build.h"

#include "base/settings.h"
#include "toolchain/symbols.h"

namespace opwright::toolchain {

std::optional<fs::path> find_checking_compiler() {
  constexpr int kOldest = 14;
  constexpr int kNewest = 30;
  if (const auto chosen = text_setting("OPWRIGHT_CLANG")) return find_program(*chosen);
  std::optional<fs::path> found = find_program("clang++");
  for (int version = kNewest; version >= kOldest && !found; --version)
    found = find_program("clang++-" + std::to_string(version));
  return found;
}

// The project's own warnings come from its own compiler.
Command checked_build_flags() {
  return {"-fsanitize=signed-integer-overflow,unsigned-integer-overflow",
          "-fsanitize=unsigned-shift-base,implicit-conversion",
          "-fsanitize-recover=all",
          "-fno-sanitize-trap=all",
          "-g",
          "-gdwarf-4",
          "-w"};
}

void rename_integer_handlers(const fs::path& object) {
  Renames renames;
  for (const std::string name : {"add_overflow", "sub_overflow", "mul_overflow", "negate_overflow",
                                 "divrem_overflow", "shift_out_of_bounds", "implicit_conversion"}) {
    renames["__ubsan_handle_" + name] = "ow_integer_" + name;
  }
  rename_symbols(object, renames, object);
}

}  // namespace opwright::toolchain
