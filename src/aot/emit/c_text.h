// Pieces of C source.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::aot {

// Words, comments, white space and single other characters; together they are the text. A string
// is split too, so that the names in assembly are found, but none of its pieces is code.
struct Token {
  std::string_view text;
  enum Kind { kCode, kSpace, kComment, kQuoted } kind;
};

std::vector<Token> tokens_of(std::string_view text);

// A string literal in plain ASCII, with no trigraph, that could even stand within a comment.
std::string string_literal(std::string_view text);

// Gives every word that starts with ow_ or OW_ the prefix instead.
std::string with_prefix(std::string_view source, std::string_view prefix);

// The C type in which elements are stored: unsigned integers for what C has no type for.
std::string_view storage_type(int32_t dtype);
size_t bytes_of_scalar(std::string_view c_type);
std::string scalar_literal(std::string_view c_type, const void* value);

// Separated by commas, on lines that start with the indent.
std::string wrapped_list(std::span<const std::string> items, std::string_view indent);
// The elements of an array of that type, for its initialiser.
std::string wrapped_values(std::string_view c_type, std::string_view bytes);

}  // namespace opwright::aot
