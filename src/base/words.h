// Pieces of messages.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opwright {

// Such as "1 core" and "2 cores".
std::string counted(uint64_t count, const std::string& one, const std::string& several = {});

// Such as "cube core 0 and vector cores 0-2, 5". The numbers ascend.
std::string describe_cores(const std::vector<uint32_t>& cubes,
                           const std::vector<uint32_t>& vectors);

}  // namespace opwright
