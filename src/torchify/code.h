// A run of C++ tokens that can be cut, joined and written out again.
#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::torchify {

using Names = std::set<std::string, std::less<>>;

struct Word {
  std::string text;  // an operator is one word, except that each > stands alone
  bool is_spaced = false;
  size_t offset = 0;
  size_t line = 0;

  bool is_name() const;
  bool is_number() const;
  bool is_any(std::initializer_list<std::string_view> choices) const;
  bool operator==(std::string_view other) const { return text == other; }
};

// A search that finds nothing gives size().
class Code {
 public:
  Code() = default;
  explicit Code(std::string_view text);

  size_t size() const { return words_.size(); }
  bool empty() const { return words_.empty(); }
  auto begin() const { return words_.begin(); }
  auto end() const { return words_.end(); }
  // Any index outside gives an empty word.
  const Word& operator[](size_t index) const;
  const Word& back() const { return (*this)[size() - 1]; }

  size_t find(std::string_view text, size_t from = 0) const;
  // The same, outside any bracket that opens after `from`.
  size_t find_outside(std::string_view text, size_t from = 0) const;
  bool has(std::string_view text) const { return find(text) < size(); }
  bool has_any(std::initializer_list<std::string_view> choices) const;
  // Whether the word is a name with no `.`, `->` or `::` before it.
  bool is_plain_name(size_t index) const;
  Names names() const;

  size_t closing(size_t open) const;
  size_t opening(size_t close) const;
  // For the < of template arguments.
  size_t closing_angle(size_t open) const;
  // The place after the name at `index` and its template arguments.
  size_t after_name(size_t index) const;

  Code part(size_t first, size_t end = std::string::npos) const;
  Code inside(size_t open) const;
  // At each separator that no bracket encloses.
  std::vector<Code> split(std::string_view separator = ",") const;
  Code replaced(size_t first, size_t end, Code with) const;
  Code without(std::initializer_list<std::string_view> unwanted) const;
  // In parentheses, unless it is one word.
  Code grouped() const;
  Code& operator+=(const Code& more);

  // On one line.
  std::string text() const;

 private:
  std::vector<Word> words_;
};

// Takes away the parentheses and casts that enclose all of an expression.
Code without_casts(Code expression);

// Whether the name has one of the parts, in any case.
bool name_has(std::string_view name, std::initializer_list<std::string_view> parts);

}  // namespace opwright::torchify
