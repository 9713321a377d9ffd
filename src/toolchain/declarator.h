// Finds the parts of a function's declaration.
#pragma once

#include <optional>
#include <vector>

#include "toolchain/tokenizer.h"

namespace opwright::toolchain {

// Places of tokens.
struct Declarator {
  struct Parameter {
    size_t first;
    size_t end;  // before any default value
    std::optional<size_t> name;
  };

  size_t start;  // of the whole declaration
  size_t name;
  size_t open;  // the parameters' parentheses
  size_t close;
  std::vector<Parameter> parameters;
  std::optional<size_t> body;  // its opening brace
};

// `specifier` is a word among the declaration's specifiers. Gives nothing if it is no function.
std::optional<Declarator> parse_declarator(const Tokens& tokens, size_t specifier);

// Whether the word is a built-in number type or a part of one.
bool is_arithmetic_word(std::string_view word);

}  // namespace opwright::toolchain
