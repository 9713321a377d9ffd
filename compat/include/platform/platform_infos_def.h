// The chip, as a tiling context gives it. Needs only C++11.
#pragma once

#include <cstdint>
#include <string>

#include "opwright/operator_library.h"
#include "opwright/platform.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// Every SoC has the modelled one's memories, so that a tiling fits where it will run.
class PlatFormInfos {
 public:
  explicit PlatFormInfos(const char* soc = ow_soc_name()) : platform_{soc, ow_soc_describe(soc)} {}

  uint32_t GetCoreNum() const { return platform_.soc.vector_cores; }
  uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "VectorCore" ? platform_.soc.vector_cores : platform_.soc.cube_cores;
  }

  static void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) {
    const uint64_t kibibytes[] = {64, 64, 128, 512, 192 << 10, 0, 64 << 20, 0};
    bytes = memory == LocalMemType::UB ? ow_soc_buffer_bytes()
                                       : kibibytes[static_cast<int>(memory)] * 1024;
  }

  // Returns false for a fact that it does not know.
  bool GetPlatformRes(const std::string& section, const std::string& key,
                      std::string& value) const {
    const struct {
      const char* name;
      std::string value;
    } facts[] = {{"version.SoC_version", platform_.soc_name},
                 {"version.Short_SoC_version", is_a3() ? "Ascend910_93" : "Ascend910B"},
                 {"version.NpuArch", "2201"},
                 {"SoCInfo.ai_core_cnt", std::to_string(platform_.soc.cube_cores)},
                 {"SoCInfo.cube_core_cnt", std::to_string(platform_.soc.cube_cores)},
                 {"SoCInfo.vector_core_cnt", std::to_string(platform_.soc.vector_cores)},
                 {"SoCInfo.l2_size", size_of(LocalMemType::L2)},
                 {"AICoreSpec.ub_size", size_of(LocalMemType::UB)},
                 {"AICoreSpec.l1_size", size_of(LocalMemType::L1)},
                 {"AICoreSpec.l0_a_size", size_of(LocalMemType::L0_A)},
                 {"AICoreSpec.l0_b_size", size_of(LocalMemType::L0_B)},
                 {"AICoreSpec.l0_c_size", size_of(LocalMemType::L0_C)}};
    const std::string name = section + "." + key;
    for (const auto& fact : facts) {
      if (name != fact.name) continue;
      value = fact.value;
      return true;
    }
    return false;
  }

  bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(section, key, value);
  }

  const ow_soc& opwright_soc() const { return platform_.soc; }

 private:
  bool is_a3() const { return std::string(platform_.soc_name).find("910_93") != std::string::npos; }

  static std::string size_of(LocalMemType memory) {
    uint64_t bytes = 0;
    GetLocalMemSize(memory, bytes);
    return std::to_string(bytes);
  }

  ow_platform platform_;
};

}  // namespace fe
