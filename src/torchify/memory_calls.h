// What the host's calls of aclrtMalloc, aclrtMemcpy and aclrtMemset do.
#pragma once

#include "torchify/trace.h"

namespace opwright::torchify {

struct DeviceEffect {
  Transfer::Kind kind;
  Code device;
  Code host;  // of a fill, the value
  Code bytes;
};

bool is_memory_call(std::string_view name);

std::vector<DeviceEffect> device_effects(const Word& name, const std::vector<Code>& arguments);

// For a call that touches only the host's memory, the same in plain C++. Else nothing.
Code host_equivalent(const HostProgram& program, const Word& name,
                     const std::vector<Code>& arguments);

}  // namespace opwright::torchify
