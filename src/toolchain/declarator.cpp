#include "toolchain/declarator.h"

#include <algorithm>

#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

// A word whose parentheses hold no parameters.
bool takes_arguments(const Token& token) {
  return is_one_of(token.text, {"__attribute__", "__opwright_block_shape", "__launch_bounds__",
                                "alignas", "decltype", "noexcept"});
}

Declarator::Parameter parse_parameter(const Tokens& tokens, size_t first, size_t end) {
  Declarator::Parameter parameter{first, first, std::nullopt};
  bool has_type = false;
  for (size_t& i = parameter.end; i < end && tokens[i] != "="; ++i) {
    const Token& token = tokens[i];
    if (token == "<") i = std::min(tokens.closing_angle(i), end - 1);
    if (token == "(" || token == "[") i = std::min(tokens.closing(i), end - 1);
    if (!token.is_word() || takes_arguments(token) || tokens[i + 1] == ":" ||
        is_one_of(token.text, {"const", "volatile", "struct", "class", "enum", "typename",
                               "__restrict__", "__restrict", "__kfc_workspace__"})) {
      continue;
    }
    if (has_type && !is_arithmetic_word(token.text) && tokens[i - 1] != ":") parameter.name = i;
    has_type = true;
  }
  return parameter;
}

// Steps over qualifiers and a constructor's initialisers.
std::optional<size_t> find_body(const Tokens& tokens, size_t close) {
  bool has_initialisers = false;
  for (size_t i = close + 1; i < tokens.size() && tokens[i] != ";" && tokens[i] != "="; ++i) {
    has_initialisers |= tokens[i] == ":" && tokens[i + 1] != ":" && tokens[i - 1] != ":";
    const bool initialises = has_initialisers && (tokens[i - 1].is_word() || tokens[i - 1] == ">");
    if (tokens[i] == "{" && !initialises) return i;
    if (tokens[i] == "(" || tokens[i] == "{") i = tokens.closing(i);
  }
  return std::nullopt;
}

}  // namespace

bool is_arithmetic_word(std::string_view word) {
  return is_one_of(
      word, {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"});
}

std::optional<Declarator> parse_declarator(const Tokens& tokens, size_t specifier) {
  const auto ends_statement = [&](size_t i) {
    return tokens[i] == ";" || tokens[i] == "{" || tokens[i] == "}";
  };
  Declarator result{.start = specifier, .name = specifier, .open = specifier + 1};
  while (result.start > 0 && !ends_statement(result.start - 1)) --result.start;

  for (size_t& i = result.open; tokens[i] != "(" || takes_arguments(tokens[i - 1]); ++i) {
    if (i >= tokens.size() || ends_statement(i)) return std::nullopt;
    if (tokens[i].is_word()) result.name = i;
    if (tokens[i] == "(" || tokens[i] == "[") i = tokens.closing(i);
    if (tokens[i] == "<" && tokens[result.name] != "operator") i = tokens.closing_angle(i);
  }
  result.close = tokens.closing(result.open);
  if (result.close == tokens.size()) return std::nullopt;

  if (const std::string all = tokens.spelling(result.open + 1, result.close);
      !all.empty() && all != "void") {
    std::vector<size_t> ends = tokens.commas_between(result.open, result.close, true);
    ends.push_back(result.close);
    size_t first = result.open + 1;
    for (const size_t end : ends) {
      result.parameters.push_back(parse_parameter(tokens, first, end));
      first = end + 1;
    }
  }
  result.body = find_body(tokens, result.close);
  return result;
}

}  // namespace opwright::toolchain
