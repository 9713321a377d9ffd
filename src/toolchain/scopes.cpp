#include "toolchain/scopes.h"

#include <fmt/format.h>

namespace opwright::toolchain {

void Scopes::follow(size_t index) {
  const Token& token = tokens_[index];
  if (token == "{") scopes_.push_back(opened_by(index));
  if (token == "(") scopes_.push_back({Kind::kOther, {}});
  if ((token == "}" || token == ")") && scopes_.size() > 1) scopes_.pop_back();
}

Scopes::Scope Scopes::opened_by(size_t brace) const {
  if (tokens_[brace - 2] == "extern") return scopes_.back();
  for (size_t i = brace; i-- > 0;) {
    const Token& token = tokens_[i];
    if (token == ";" || token == "{" || token == "}" || token == ")") break;
    if (token == "class" || token == "struct")
      return {Kind::kClass, fmt::format("{}::{}", path(), tokens_[i + 1].text)};
    if (token != "namespace") continue;
    Scope scope{Kind::kNamespace, path()};
    while (++i < brace)
      scope.path += tokens_[i].is_word() ? fmt::format("::{}", tokens_[i].text) : "";
    return scope;
  }
  return {Kind::kOther, {}};
}

}  // namespace opwright::toolchain
