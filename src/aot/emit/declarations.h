// What stands at file level in the kernel library's sources.
#pragma once

#include "aot/emit/c_text.h"

namespace opwright::aot {

// Its tokens point into the source.
struct Declaration {
  enum Kind { kFunction, kStruct, kTable, kVerbatim } kind = kVerbatim;
  std::vector<std::string> names;  // an enum has several; a specialisation's has its arguments
  std::string comment;
  std::vector<std::string_view> template_parameters;
  std::vector<Token> tokens;  // without the template's head
};

// Skips includes and namespaces.
std::vector<Declaration> declarations_in(std::string_view source);

// The pieces between the bracket at `position` and its partner, which `position` moves on to. They
// are split at the outer commas, and have no white space or comments.
std::vector<std::vector<std::string_view>> bracketed(std::span<const Token> tokens,
                                                     size_t& position);

inline bool is_ours(std::string_view word) {
  return word.starts_with("ow_") || word.starts_with("OW_");
}

}  // namespace opwright::aot
