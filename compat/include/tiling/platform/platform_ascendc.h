// Facts about the chip, for host code that computes a tiling. Needs only C++11.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "platform/platform_infos_def.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND910_93,
  ASCEND910_95,
  ASCEND950 = ASCEND910_95,
  RESERVED_VERSION
};

class PlatformAscendC {
 public:
  explicit PlatformAscendC(const std::string& soc) : soc_(ow_soc_describe(soc.c_str())) {}
  explicit PlatformAscendC(const fe::PlatFormInfos* platform)
      : soc_(platform != nullptr ? platform->opwright_soc() : ow_soc_describe(nullptr)) {}

  uint32_t GetCoreNum() const { return soc_.vector_cores; }
  uint32_t GetCoreNumAiv() const { return soc_.vector_cores; }
  uint32_t GetCoreNumAic() const { return soc_.cube_cores; }
  uint32_t GetCoreNumVector() const { return 0; }  // cores that only other chips have
  uint32_t GetLibApiWorkSpaceSize() const { return OW_SYSTEM_WORKSPACE_BYTES; }
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }

  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    fe::PlatFormInfos::GetLocalMemSize(static_cast<fe::LocalMemType>(memory), bytes);
  }

  // The blocks that a kernel needs for `slices` pieces of work, with these numbers of cores.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || cube_cores > vector_cores) return slices;
    const uint32_t vectors_in_block = vector_cores / cube_cores;
    return (slices + vectors_in_block - 1) / vectors_in_block;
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
