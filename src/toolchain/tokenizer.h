// Splits the preprocessor's output into tokens, and follows its line markers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::toolchain {

struct Token {
  enum class Kind { kWord, kNumber, kLiteral, kSymbol, kEnd };

  Kind kind;
  std::string_view text;  // a symbol is one character
  size_t offset;
  uint32_t file;
  uint32_t line;

  bool is_word() const { return kind == Kind::kWord; }
  bool opens() const { return text == "(" || text == "[" || text == "{"; }
  bool closes() const { return text == ")" || text == "]" || text == "}"; }
  bool operator==(std::string_view other) const { return text == other; }
};

struct SourceFile {
  std::string path;
  bool is_system;
};

// clang writes what is not ASCII in a line marker as octal escapes, and recent versions refuse to
// read them back. This puts the bytes in their place.
std::string with_plain_file_names(std::string_view preprocessed);

// Views the text, which must outlive it.
class Tokens {
 public:
  explicit Tokens(std::string_view preprocessed);

  size_t size() const { return tokens_.size(); }
  // Any index outside gives a token of kind kEnd.
  const Token& operator[](size_t index) const { return index < size() ? tokens_[index] : end_; }
  const std::vector<SourceFile>& files() const { return files_; }

  // The bracket that closes the (, [ or { at `open`, or size().
  size_t closing(size_t open) const;
  // The same for the < of template arguments.
  size_t closing_angle(size_t open) const;
  // The places of the commas between two tokens that no bracket encloses.
  std::vector<size_t> commas_between(size_t open, size_t close, bool angles_enclose) const;

  // Whether nothing stands between the token and the one before it.
  bool is_joined(size_t index) const;

  // The tokens from `first` up to `end`, on one line.
  std::string spelling(size_t first, size_t end) const;
  // "FILE:LINE".
  std::string location(size_t index) const;

 private:
  class Scanner;

  std::vector<Token> tokens_;
  std::vector<SourceFile> files_;
  Token end_{Token::Kind::kEnd, {}, 0, 0, 0};
};

}  // namespace opwright::toolchain
