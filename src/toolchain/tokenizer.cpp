#include "toolchain/tokenizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

namespace opwright::toolchain {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

// Compilers escape a marker's file name as a C string, some with octal for what is not ASCII.
std::string unescape(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    int code = static_cast<unsigned char>(text[i]);
    if (code == '\\' && i + 3 < text.size() && is_digit(text[i + 1])) {
      std::from_chars(&text[i + 1], &text[i + 3] + 1, code, 8);
      i += 3;
    } else if (code == '\\' && i + 1 < text.size()) {
      code = static_cast<unsigned char>(text[++i]);
    }
    result += static_cast<char>(code);
  }
  return result;
}

}  // namespace

std::string with_plain_file_names(std::string_view preprocessed) {
  std::string result;
  while (!preprocessed.empty()) {
    const std::string_view line =
        preprocessed.substr(0, std::min(preprocessed.find('\n'), preprocessed.size() - 1) + 1);
    preprocessed.remove_prefix(line.size());
    if (!line.starts_with("# ")) {
      result += line;
      continue;
    }
    for (size_t i = 0; i < line.size();) {
      const bool is_high_byte = line.substr(i, 2) == "\\2" || line.substr(i, 2) == "\\3";
      const std::string_view part =
          line.substr(i, is_high_byte ? 4 : 1 + (line[i] == '\\' ? 1 : 0));
      result += is_high_byte ? unescape(part) : std::string(part);
      i += part.size();
    }
  }
  return result;
}

class Tokens::Scanner {
 public:
  Scanner(std::string_view text, Tokens& result) : text_(text), result_(result) {}

  void scan() {
    result_.files_.push_back({"<input>", false});
    bool is_line_start = true;
    while (at_ < text_.size()) {
      const char first = text_[at_];
      if (std::isspace(static_cast<unsigned char>(first)) != 0) {
        line_ += first == '\n' ? 1 : 0;
        is_line_start |= first == '\n';
        ++at_;
      } else if (first == '#' && is_line_start) {
        scan_directive();
      } else {
        scan_token();
        is_line_start = false;
      }
    }
  }

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  void skip_past(std::string_view end) {
    const size_t found = text_.find(end, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  // `# LINE "FILE" FLAGS`, or a pragma.
  void scan_directive() {
    const std::string_view directive = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ += directive.size();
    const size_t open = directive.find('"');
    const size_t close = directive.rfind('"');
    if (open >= close || directive.size() < 3 || !is_digit(directive[2])) return;
    std::from_chars(&directive[2], &directive[open], line_);
    --line_;  // the marker's own newline is still to come
    const std::string_view name = directive.substr(open + 1, close - open - 1);
    const auto [known, is_new] = file_numbers_.try_emplace(name, result_.files_.size());
    if (is_new)
      result_.files_.push_back(
          {unescape(name), directive.find('3', close) != std::string_view::npos});
    file_ = known->second;
  }

  void scan_token() {
    const size_t start = at_;
    const Token::Kind kind = scan_kind();
    const std::string_view text = text_.substr(start, at_ - start);
    if (kind != Token::Kind::kEnd) result_.tokens_.push_back({kind, text, start, file_, line_});
    if (kind >= Token::Kind::kLiteral) line_ += std::count(text.begin(), text.end(), '\n');
  }

  // kEnd for a comment, which a preprocessor keeps only when asked to.
  Token::Kind scan_kind() {
    const size_t start = at_;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      while (is_word_part(peek()) || peek() == '.' || (peek() == '\'' && is_word_part(peek(1))))
        ++at_;
      return Token::Kind::kNumber;
    }
    if (is_word_part(peek())) {
      while (is_word_part(peek())) ++at_;
      const std::string_view word = text_.substr(start, at_ - start);
      const bool is_raw =
          word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
      if (!is_raw || peek() != '"') return Token::Kind::kWord;
      const size_t delimiter = at_ + 1;
      skip_past("(");
      skip_past(fmt::format("){}\"", text_.substr(delimiter, at_ - 1 - delimiter)));
      return Token::Kind::kLiteral;
    }
    if (peek() == '/' && (peek(1) == '/' || peek(1) == '*')) {
      at_ += 2;
      if (text_[start + 1] == '*') skip_past("*/");
      if (text_[start + 1] == '/') at_ = std::min(text_.find('\n', at_), text_.size());
      return Token::Kind::kEnd;
    }
    const char first = text_[at_++];
    if (first != '"' && first != '\'') return Token::Kind::kSymbol;
    while (at_ < text_.size() && peek() != first && peek() != '\n') at_ += peek() == '\\' ? 2 : 1;
    at_ = std::min(text_.size(), at_ + (peek() == first ? 1 : 0));
    return Token::Kind::kLiteral;
  }

  std::string_view text_;
  Tokens& result_;
  std::map<std::string_view, uint32_t> file_numbers_;
  size_t at_ = 0;
  uint32_t file_ = 0;
  uint32_t line_ = 1;
};

Tokens::Tokens(std::string_view preprocessed) {
  Scanner(preprocessed, *this).scan();
  end_.offset = preprocessed.size();
}

size_t Tokens::closing(size_t open) const {
  int depth = 0;
  for (size_t i = open; i < size(); ++i) {
    if (tokens_[i].opens()) ++depth;
    if (tokens_[i].closes() && --depth == 0) return i;
  }
  return size();
}

size_t Tokens::closing_angle(size_t open) const {
  int depth = 0;
  for (size_t i = open; i < size() && tokens_[i] != ";" && !tokens_[i].closes(); ++i) {
    if (tokens_[i] == "<") ++depth;
    if (tokens_[i] == ">" && --depth == 0) return i;
    if (tokens_[i].opens()) i = closing(i);
  }
  return size();
}

std::vector<size_t> Tokens::commas_between(size_t open, size_t close, bool angles_enclose) const {
  std::vector<size_t> commas;
  for (size_t i = open + 1; i < close; ++i) {
    if (tokens_[i] == ",") commas.push_back(i);
    if (tokens_[i].opens()) i = closing(i);
    if (angles_enclose && (*this)[i] == "<" && closing_angle(i) < close) i = closing_angle(i);
  }
  return commas;
}

bool Tokens::is_joined(size_t index) const {
  if (index == 0 || index >= size()) return false;
  return tokens_[index].offset == tokens_[index - 1].offset + tokens_[index - 1].text.size();
}

std::string Tokens::spelling(size_t first, size_t end) const {
  std::string text;
  for (size_t i = first; i < std::min(end, size()); ++i) {
    if (i > first && !is_joined(i)) text += ' ';
    text += tokens_[i].text;
  }
  return text;
}

std::string Tokens::location(size_t index) const {
  return fmt::format("{}:{}", files_[(*this)[index].file].path, (*this)[index].line);
}

}  // namespace opwright::toolchain
