// Random numbers. A generator of the device is one of the CPU inside, so a seed gives the same
// numbers on both.
#pragma once

#include <ATen/core/Generator.h>

namespace opwright::bridge {

at::Generator make_generator(c10::Device device);
const at::Generator& default_generator(c10::Device device);
// Throws for a generator of another kind of device.
at::Generator host_generator(const at::Generator& generator);

}  // namespace opwright::bridge
