#include "aot/emit/declarations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace opwright::aot {
namespace {

bool is(const Token& token, std::string_view text) {
  return token.kind == Token::kCode && token.text == text;
}

size_t next_code(std::span<const Token> tokens, size_t position) {
  while (position < tokens.size() && tokens[position].kind != Token::kCode) ++position;
  return position;
}

size_t end_of_line(std::span<const Token> tokens, size_t position) {
  while (position < tokens.size() && (tokens[position].text.find('\n') == std::string_view::npos ||
                                      is(tokens[position - 1], "\\")))
    ++position;
  return position;
}

// One past its semicolon, or a function's closing brace.
size_t end_of_declaration(std::span<const Token> tokens, size_t position, Declaration::Kind kind) {
  for (int depth = 0; position < tokens.size(); ++position) {
    depth +=
        static_cast<int>(is(tokens[position], "{")) - static_cast<int>(is(tokens[position], "}"));
    if (depth == 0 && is(tokens[position], kind == Declaration::kFunction ? "}" : ";"))
      return position + 1;
  }
  fail(OW_INTERNAL_ERROR, "a declaration of the kernel library does not end");
}

// The position of the first of our words in lower case: those in capitals are attributes.
size_t find_name(std::span<const Token> tokens, size_t position, std::string_view followers) {
  for (; position + 1 < tokens.size(); ++position) {
    const size_t next = next_code(tokens, position + 1);
    if (tokens[position].kind == Token::kCode && tokens[position].text.starts_with("ow_") &&
        next < tokens.size() && followers.find(tokens[next].text) != std::string_view::npos)
      return position;
  }
  fail(OW_INTERNAL_ERROR, "a declaration of the kernel library has no name that starts with ow_");
}

std::string_view parameter_name(const std::vector<std::string_view>& words) {
  const auto bracket = std::ranges::find(words, ")");
  return bracket == words.end() ? words.back() : *(bracket - 1);
}

Declaration read_declaration(std::span<const Token> tokens, size_t& position) {
  Declaration found;
  if (is(tokens[position], "template")) {
    position = next_code(tokens, position + 1);
    for (const auto& words : bracketed(tokens, position))
      found.template_parameters.push_back(parameter_name(words));
    position = next_code(tokens, position + 1);
  }
  const size_t start = position;
  if (is(tokens[start], "enum")) {
    position = end_of_declaration(tokens, start, found.kind);
    for (size_t i = start; i < position; ++i) {
      if (is_ours(tokens[i].text)) found.names.emplace_back(tokens[i].text);
    }
  } else {
    size_t name = find_name(tokens, start, "(<[={;");
    found.names.emplace_back(tokens[name].text);
    name = next_code(tokens, name + 1);
    found.kind = is(tokens[start], "struct")                      ? Declaration::kStruct
                 : is(tokens[start], "typedef")                   ? Declaration::kVerbatim
                 : is(tokens[name], "(") || is(tokens[name], "<") ? Declaration::kFunction
                                                                  : Declaration::kTable;
    if (is(tokens[name], "<")) {
      std::vector<std::string> arguments;
      for (const auto& words : bracketed(tokens, name))
        arguments.push_back(fmt::format("{}", fmt::join(words, "")));
      found.names[0] += fmt::format("<{}>", fmt::join(arguments, ","));
    }
    position = end_of_declaration(tokens, start, found.kind);
  }
  found.tokens.assign(tokens.begin() + start, tokens.begin() + position);
  return found;
}

}  // namespace

std::vector<std::vector<std::string_view>> bracketed(std::span<const Token> tokens,
                                                     size_t& position) {
  std::vector<std::vector<std::string_view>> pieces(1);
  for (int depth = 0; position < tokens.size(); ++position) {
    const Token& token = tokens[position];
    if (token.kind != Token::kCode) continue;
    if ((token.text == ">" || token.text == ")") && --depth == 0) break;
    if ((token.text == "<" || token.text == "(") && depth++ == 0) continue;
    if (depth == 1 && token.text == ",") {
      pieces.emplace_back();
    } else {
      pieces.back().push_back(token.text);
    }
  }
  if (pieces.back().empty()) pieces.pop_back();
  return pieces;
}

std::vector<Declaration> declarations_in(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  std::vector<Declaration> all;
  std::string comment;
  for (size_t position = 0; position < tokens.size();) {
    const Token& token = tokens[position];
    if (token.kind != Token::kCode) {
      if (std::ranges::count(token.text, '\n') > 1 && token.kind == Token::kSpace) comment.clear();
      if (token.kind == Token::kComment && token.text.find("NOLINT") == std::string_view::npos &&
          token.text.find("clang-format") == std::string_view::npos)
        comment += fmt::format("{}\n", token.text);
      ++position;
    } else if (token.text == "#" || token.text == "namespace" || token.text == "}") {
      const size_t start = std::exchange(position, end_of_line(tokens, position + 1));
      if (token.text == "#" && tokens[start + 1].text == "define") {
        all.push_back({.names = {std::string(tokens[start + 3].text)},
                       .comment = comment,
                       .tokens = {tokens.begin() + start, tokens.begin() + position}});
      }
      comment.clear();
    } else {
      all.push_back(read_declaration(tokens, position));
      all.back().comment = std::exchange(comment, {});
    }
  }
  return all;
}

}  // namespace opwright::aot
