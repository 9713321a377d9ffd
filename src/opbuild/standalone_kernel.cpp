#include "opbuild/standalone_kernel.h"

#include <fmt/format.h>

#include "opbuild/kernel_entry.h"

namespace opwright::opbuild {

StandaloneKernel standalone_kernel(const toolchain::Compiler& compiler, const KernelOrder& order,
                                   const ir::Signature& signature, uint64_t key) {
  KernelSurvey survey = survey_for(compiler, order, signature);
  survey.has_computed_key = false;
  const KernelSurvey::Kernel& kernel = find_kernel(*order.host, survey, order.source);
  StandaloneKernel alone = {fs::absolute(order.source), {}, "", kernel.name, kernel.is_template};
  const Command flags = type_flags(order.op, signature) + order.flags.preprocessor;
  std::vector<fs::path> searched_later;
  for (size_t i = 0; i + 1 < flags.size(); ++i) {
    const std::string& value = flags[i + 1];
    if (flags[i] == "-iquote") alone.include_folders.push_back(fs::absolute(value));
    if (flags[i] == "-I") searched_later.push_back(fs::absolute(value));
    if (flags[i] != "-D") continue;
    const size_t equals = value.find('=');
    alone.before += fmt::format("#define {} {}\n", value.substr(0, equals),
                                equals == std::string::npos ? "1" : value.substr(equals + 1));
  }
  alone.include_folders.insert(alone.include_folders.end(), searched_later.begin(),
                               searched_later.end());
  alone.before += write_kernel_entry(*order.host, survey, key, order.source).before;
  return alone;
}

}  // namespace opwright::opbuild
