#include "torchify/code.h"

#include <algorithm>
#include <cctype>

#include "toolchain/text.h"
#include "toolchain/tokenizer.h"
#include "torchify/number_types.h"

namespace opwright::torchify {
namespace {

using toolchain::is_one_of;

bool opens(const Word& word) { return word.is_any({"(", "[", "{"}); }
bool closes(const Word& word) { return word.is_any({")", "]", "}"}); }

bool continues(const Word& word, std::string_view next) {
  if (word.is_number()) {
    return !name_has(word.text, {"x"}) &&
           ((name_has(word.text.substr(word.text.size() - 1), {"e"}) &&
             is_one_of(next, {"+", "-"})) ||
            word.text.ends_with('+') || word.text.ends_with('-'));
  }
  return is_one_of(word.text + std::string(next),
                   {"::", "->", "==", "!=", "<=", ">=", "&&", "||", "++",  "--", "+=",
                    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", "<<=", "<<<"});
}

bool is_cast_type(const Code& type) {
  return !type.empty() && type[0].is_name() &&
         (type.back().is_any({"*", "&", "GM_ADDR"}) || find_number_type(type) != nullptr);
}

// Whether no binary operator stands outside its brackets.
bool is_operand(const Code& code) {
  size_t i = code[0].is_any({"&", "*", "-"}) ? 1 : 0;
  for (; i < code.size(); ++i) {
    if (opens(code[i])) {
      i = code.closing(i);
    } else if (code[i].is_name()) {
      i = code.after_name(i) - 1;
    } else if (!code[i].is_number() && !code[i].is_any({".", "->", "::", "&"})) {
      return false;
    }
  }
  return !code.empty();
}

}  // namespace

bool Word::is_name() const {
  return !text.empty() && text.back() != '"' &&
         (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_' ||
          (text[0] & 0x80) != 0);
}

bool Word::is_number() const {
  const size_t first = text.starts_with('.') ? 1 : 0;
  return first < text.size() && std::isdigit(static_cast<unsigned char>(text[first])) != 0;
}

bool Word::is_any(std::initializer_list<std::string_view> choices) const {
  return is_one_of(text, choices);
}

Code::Code(std::string_view text) {
  const toolchain::Tokens tokens(text);
  size_t end = std::string::npos;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const toolchain::Token& token = tokens[i];
    if (token.offset == end && continues(words_.back(), token.text)) {
      words_.back().text += token.text;
    } else {
      words_.push_back({std::string(token.text), token.offset != end, token.offset, token.line});
    }
    end = token.offset + token.text.size();
  }
}

const Word& Code::operator[](size_t index) const {
  static const Word nothing;
  return index < size() ? words_[index] : nothing;
}

size_t Code::find(std::string_view text, size_t from) const {
  while (from < size() && words_[from] != text) ++from;
  return std::min(from, size());
}

size_t Code::find_outside(std::string_view text, size_t from) const {
  for (; from < size() && words_[from] != text; ++from) {
    if (opens(words_[from])) from = closing(from);
  }
  return std::min(from, size());
}

bool Code::has_any(std::initializer_list<std::string_view> choices) const {
  return std::ranges::any_of(words_, [&](const Word& word) { return word.is_any(choices); });
}

bool Code::is_plain_name(size_t index) const {
  return (*this)[index].is_name() && !(*this)[index - 1].is_any({".", "->", "::"});
}

Names Code::names() const {
  Names names;
  for (const Word& word : words_) {
    if (word.is_name()) names.insert(word.text);
  }
  return names;
}

size_t Code::closing(size_t open) const {
  int depth = 0;
  for (size_t i = open; i < size(); ++i) {
    if (opens(words_[i])) ++depth;
    if (closes(words_[i]) && --depth == 0) return i;
  }
  return size();
}

size_t Code::opening(size_t close) const {
  int depth = 0;
  for (size_t i = close; i < size(); --i) {
    if (closes(words_[i])) ++depth;
    if (opens(words_[i]) && --depth == 0) return i;
  }
  return size();
}

size_t Code::closing_angle(size_t open) const {
  int depth = 0;
  for (size_t i = open; i < size(); ++i) {
    if (closes(words_[i]) || words_[i].is_any({";", "&&", "||", "?"})) break;
    if (words_[i] == "<") ++depth;
    if (words_[i] == ">" && --depth == 0) return i;
    if (opens(words_[i])) i = closing(i);
  }
  return size();
}

size_t Code::after_name(size_t index) const {
  const bool has_arguments = (*this)[index + 1] == "<" && closing_angle(index + 1) < size();
  return (has_arguments ? closing_angle(index + 1) : index) + 1;
}

Code Code::part(size_t first, size_t end) const {
  Code result;
  for (size_t i = first; i < std::min(end, size()); ++i) result.words_.push_back(words_[i]);
  return result;
}

Code Code::inside(size_t open) const {
  return part(open + 1, (*this)[open] == "<" ? closing_angle(open) : closing(open));
}

std::vector<Code> Code::split(std::string_view separator) const {
  std::vector<Code> parts;
  size_t first = 0;
  for (size_t i = 0; i < size(); ++i) {
    if (words_[i] == separator) {
      parts.push_back(part(first, i));
      first = i + 1;
    } else if (opens(words_[i])) {
      i = closing(i);
    } else if (words_[i].is_name()) {
      i = after_name(i) - 1;
    }
  }
  if (first < size()) parts.push_back(part(first));
  return parts;
}

Code Code::replaced(size_t first, size_t end, Code with) const {
  if (!with.empty()) with.words_[0].is_spaced = (*this)[first].is_spaced;
  Code result = part(0, first);
  result += with;
  return result += part(end);
}

Code Code::without(std::initializer_list<std::string_view> unwanted) const {
  Code result = *this;
  std::erase_if(result.words_, [&](const Word& word) { return word.is_any(unwanted); });
  return result;
}

Code Code::grouped() const { return size() == 1 ? *this : Code("(" + text() + ")"); }

Code& Code::operator+=(const Code& more) {
  words_.insert(words_.end(), more.begin(), more.end());
  return *this;
}

std::string Code::text() const {
  std::string text;
  for (size_t i = 0; i < size(); ++i) {
    const bool would_merge = words_[i].is_name() && (*this)[i - 1].is_name();
    if (i > 0 && (words_[i].is_spaced || would_merge)) text += ' ';
    text += words_[i].text;
  }
  return text;
}

Code without_casts(Code expression) {
  while (!expression.empty()) {
    const size_t last = expression.size() - 1;
    const size_t open = expression.back() == ")" ? expression.opening(last) : expression.size();
    const bool is_named_cast =
        expression[0].text.ends_with("_cast") && expression.after_name(0) == open;
    if (open < last &&
        (open == 0 || is_named_cast || find_number_type(expression.part(0, open)) != nullptr)) {
      expression = expression.inside(open);
    } else if (expression[0] == "(" && is_cast_type(expression.inside(0)) &&
               is_operand(expression.part(expression.closing(0) + 1))) {
      expression = expression.part(expression.closing(0) + 1);
    } else {
      break;
    }
  }
  return expression;
}

bool name_has(std::string_view name, std::initializer_list<std::string_view> parts) {
  std::string lower(name);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

}  // namespace opwright::torchify
