#include "toolchain/scopes.h"

#include <fmt/format.h>

#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

// The words that bring parentheses into the head of a class or a namespace.
bool takes_parentheses(const Token& token) {
  return is_one_of(token.text, {"alignas", "__attribute__", "sizeof", "alignof", "decltype"});
}

size_t opening_parenthesis(const Tokens& tokens, size_t close) {
  size_t at = close;
  for (int depth = 1; depth > 0 && at > 0;) {
    --at;
    depth += static_cast<int>(tokens[at] == ")") - static_cast<int>(tokens[at] == "(");
  }
  return at;
}

size_t behind_attributes(const Tokens& tokens, size_t at) {
  while (tokens[at] == "[" || takes_parentheses(tokens[at]))
    at = tokens.closing(tokens[at] == "[" ? at : at + 1) + 1;
  return at;
}

}  // namespace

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
    if (token == ")") {
      i = opening_parenthesis(tokens_, i);
      if (!takes_parentheses(tokens_[i - 1])) break;
    }
    if (token == ";" || token == "{" || token == "}") break;
    if (token == "class" || token == "struct") {
      const Token& name = tokens_[behind_attributes(tokens_, i + 1)];
      return {Kind::kClass, fmt::format("{}::{}", path(), name.text)};
    }
    if (token != "namespace") continue;
    Scope scope{Kind::kNamespace, path()};
    for (i = behind_attributes(tokens_, i + 1); i < brace; i = behind_attributes(tokens_, i + 1))
      scope.path += tokens_[i].is_word() ? fmt::format("::{}", tokens_[i].text) : "";
    return scope;
  }
  return {Kind::kOther, {}};
}

}  // namespace opwright::toolchain
