// Facts about the chip, for host code that computes a tiling. Needs only C++11.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "opwright/runtime.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND910_93,
  RESERVED_VERSION
};

// Every SoC has the modelled one's memories, so that a tiling fits where it will run.
class PlatformAscendC {
 public:
  explicit PlatformAscendC(const std::string& soc) : soc_(ow_soc_describe(soc.c_str())) {}

  uint32_t GetCoreNum() const { return soc_.vector_cores; }
  uint32_t GetCoreNumAiv() const { return soc_.vector_cores; }
  uint32_t GetCoreNumAic() const { return soc_.cube_cores; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20; }
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }

  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    const uint64_t kibibytes[] = {64, 64, 128, 512, 192 << 10, 192, 64 << 20, 0};
    bytes = kibibytes[static_cast<int>(memory)] * 1024;
  }

 private:
  ow_soc soc_;
};

class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance(const char* soc = nullptr) {
    static std::mutex mutex;
    static std::map<std::string, PlatformAscendC> platforms;
    const std::string name = soc != nullptr ? soc : ow_soc_name();
    const std::lock_guard<std::mutex> lock(mutex);
    return &platforms.emplace(name, PlatformAscendC(name)).first->second;
  }
};

}  // namespace platform_ascendc
