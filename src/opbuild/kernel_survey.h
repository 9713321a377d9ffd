// What a kernel's source says of itself, read from its preprocessed text.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace opwright::opbuild {

struct KernelSurvey {
  struct Kernel {
    std::string name;  // with its namespaces
    std::string location;
    size_t parameters;
    bool is_template;
  };

  std::vector<Kernel> kernels;
  // Those of TILING_KEY_IS. Empty also where one is not a plain number.
  std::set<uint64_t> keys;
  std::map<uint64_t, std::string> task_types;  // of KERNEL_TASK_TYPE
  bool has_computed_key = false;
  bool needs_constant_key = false;
  std::string tiling_type;      // of REGISTER_TILING_DEFAULT
  std::string reads_tiling_at;  // the first GET_TILING_DATA
  bool selects_templates = false;
};

// The text must come from opwright_ascendc/operator_kernel.h under OPWRIGHT_SURVEYS_KERNEL.
KernelSurvey survey_kernel(std::string_view preprocessed);

}  // namespace opwright::opbuild
