// The operators of one conversion that come from Ascend C projects.
#pragma once

#include "aot/ascendc/fit.h"
#include "aot/config.h"
#include "opbuild/library.h"

namespace opwright::aot {

class AscendcOperators {
 public:
  // Builds the projects that the configuration names, which must outlive it.
  explicit AscendcOperators(const Config& config);

  const ir::Registry& registry() const { return registry_; }
  // The lowerings refer to this.
  void add_to(firmware::Lowerings& lowerings);
  // Adds the kernels, their instructions and a source for each step to the module's files.
  void emit(const firmware::Program& program, Files& files) const;

 private:
  struct Use {
    std::shared_ptr<const ir::OpDef> op;
    std::vector<std::optional<size_t>> parameters;
    Fit fit;
  };

  void lower(const std::shared_ptr<const ir::OpDef>& op, firmware::Operation& operation);
  std::string step_source(const firmware::Step& step, const Use& use, const std::string& symbol,
                          AscendcSources& sources) const;

  const Config& config_;
  toolchain::Compiler compiler_;
  opbuild::LibraryBuild build_;
  Fitter fitter_{compiler_};
  ir::Registry registry_;
  std::map<std::string, Use> uses_;  // by the names of their steps
};

}  // namespace opwright::aot
