#pragma once

#include <string>
#include <vector>

#include "toolchain/tokenizer.h"

namespace opwright::toolchain {

// Knows which namespaces, classes and other brackets enclose a token.
class Scopes {
 public:
  explicit Scopes(const Tokens& tokens) : tokens_(tokens) {}

  // Call for every token, in order.
  void follow(size_t index);

  bool is_in_namespace() const { return scopes_.back().kind == Kind::kNamespace; }
  bool is_in_class() const { return scopes_.back().kind == Kind::kClass; }
  // Such as "::a::b".
  const std::string& path() const { return scopes_.back().path; }

 private:
  enum class Kind { kNamespace, kClass, kOther };

  struct Scope {
    Kind kind;
    std::string path;
  };

  Scope opened_by(size_t brace) const;

  const Tokens& tokens_;
  std::vector<Scope> scopes_ = {{Kind::kNamespace, {}}};
};

}  // namespace opwright::toolchain
