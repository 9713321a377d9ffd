// Which chip the device says that it is. Thread-safe.
#pragma once

#include <string_view>

#include "opwright/runtime.h"

namespace opwright::device {

ow_soc describe_soc(std::string_view name);

// OPWRIGHT_SOC, else the first SoC that a loaded kernel was built for, else the default.
const char* soc_name();

// The size of UB that tiling functions are told.
uint64_t buffer_bytes();

// While it lives, the chip of this thread's tiling functions has one core, and a UB of that size.
class LoneCore {
 public:
  explicit LoneCore(uint64_t bytes);
  LoneCore(const LoneCore&) = delete;
  LoneCore& operator=(const LoneCore&) = delete;
  ~LoneCore();
};

// Takes a SoC or an architecture, such as dav-2201.
void note_built_for(std::string_view name);

// Says once in a process, on standard error, that the chosen chip is not the modelled one.
void announce_substitution();

}  // namespace opwright::device
