// Compiles a module, runs it here or under QEMU, and compares its values.
#pragma once

#include <filesystem>

#include "aot/emit/module_facts.h"
#include "aot/verify/samples.h"

namespace opwright::aot {

// Of the image for a board.
struct Measurements {
  std::string board;
  uint64_t instructions = 0;                    // of a run of the first sample
  std::vector<uint64_t> operator_instructions;  // for each step that is an operator
  size_t code_bytes = 0;                        // with the C library and a small harness
  size_t constant_bytes = 0;
  size_t stack_bytes = 0;
  size_t context_bytes = 0;
};

struct Verification {
  std::string failure;  // what differs; empty if it passed
  std::string golden_name;
  size_t samples = 0;
  bool carries_state = false;
  size_t outputs_compared = 0;
  size_t taps_compared = 0;
  size_t taps_known = 0;
  std::optional<double> largest_real_error;  // where outputs are floats
  std::string compiler;                      // with its flags
  std::optional<Measurements> measurements;

  bool has_passed() const { return failure.empty(); }
};

// Reads `folder`/src and `folder`/include, and writes nothing there. Wrong values are a result;
// it throws if the module cannot be built, does not fit, faults or hangs.
// OPWRIGHT_VERIFY_CC names another compiler, and OPWRIGHT_VERIFY_CFLAGS adds flags.
Verification verify(const std::filesystem::path& folder, const ModuleFacts& module,
                    const Samples& samples);

// These two are for one that passed. A sentence or two on what was compared, and how.
std::string verdict_of(const Verification& result, const ModuleFacts& module);

// That, and the measurements, as lines for standard output.
std::string describe(const Verification& verification, const ModuleFacts& module);

}  // namespace opwright::aot
