// Spells the function that holds a kernel's body for cube cores: see core_variants.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/declarator.h"

namespace opwright::toolchain {

// Before a kernel's parameter, it says that this one is the system's workspace.
inline constexpr std::string_view kSystemWorkspaceMark = "__kfc_workspace__";

// Views the tokens and the kernel, which must outlive it. Each text is one line.
class CubeBody {
 public:
  // The function has the kernel's parameters, and its name followed by `suffix`.
  CubeBody(const Tokens& tokens, const Declarator& kernel, std::string_view suffix);

  std::string declaration() const;
  // The same without default template arguments, which may be given only once.
  std::string definition_head() const;
  // From inside the kernel.
  std::string call() const;

 private:
  struct TemplateParameter {
    size_t first;
    size_t end;  // before any default
  };

  std::string head(const std::string& template_head) const;

  const Tokens& tokens_;
  const Declarator& kernel_;
  std::string name_;
  std::optional<size_t> template_close_;
  std::vector<TemplateParameter> template_parameters_;
};

}  // namespace opwright::toolchain
