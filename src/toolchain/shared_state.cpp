#include "toolchain/shared_state.h"

#include <map>

#include "base/error.h"
#include "toolchain/scopes.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

bool is_symbol_in(const Token& token, std::string_view symbols) {
  return token.kind == Token::Kind::kSymbol && symbols.find(token.text) != std::string_view::npos;
}

[[noreturn]] void refuse(const Tokens& tokens, size_t name) {
  fail(OW_UNSUPPORTED,
       "{}: the static variable '{}' is not supported in device code, since all cores would share "
       "it. Make it constexpr, or a member of the kernel's class",
       tokens.location(name), tokens[name].text);
}

bool statement_is_static(const Tokens& tokens, size_t last) {
  for (size_t i = last; i < tokens.size() && !is_symbol_in(tokens[i], ";{}"); --i) {
    if (tokens[i] == "static") return true;
  }
  return false;
}

// For each name that the user's files seem to declare: whether it always has static storage.
std::map<std::string_view, bool> find_declarations(const Tokens& tokens) {
  std::map<std::string_view, bool> is_shared;
  Scopes scopes(tokens);
  for (size_t i = 0; i < tokens.size(); scopes.follow(i++)) {
    const Token& before = tokens[i - 1];
    if (!tokens[i].is_word() || tokens.files()[tokens[i].file].is_system ||
        !is_symbol_in(tokens[i + 1], "=;[,)]({:"))
      continue;
    const bool follows_type =
        before.is_word() && before != "return" && before != "else" && before != "do";
    if (!follows_type && !is_symbol_in(before, ">*&,[")) continue;
    const bool has_static_storage =
        scopes.is_in_namespace() || (scopes.is_in_class() && statement_is_static(tokens, i));
    is_shared.try_emplace(tokens[i].text, true).first->second &= has_static_storage && follows_type;
  }
  return is_shared;
}

// The symbols from `first` on that no space parts, as far as an operator can reach.
std::string symbols_from(const Tokens& tokens, size_t first) {
  size_t end = first + 1;
  while (end < first + 3 && tokens.is_joined(end)) ++end;
  return tokens.spelling(first, end);
}

// In a+++b, the ++ belongs to a.
bool follows_step(const Tokens& tokens, size_t name) {
  const Token& sign = tokens[name - 1];
  if (!is_symbol_in(sign, "+-")) return false;
  size_t signs = 1;
  while (tokens.is_joined(name - signs) && tokens[name - signs - 1] == sign.text) ++signs;
  return signs % 2 == 0;
}

bool is_assigned(const Tokens& tokens, size_t name) {
  if (is_symbol_in(tokens[name - 1], ".>")) return false;
  size_t next = name + 1;
  while (tokens[next] == "[" || tokens[next] == ".")
    next = tokens[next] == "[" ? tokens.closing(next) + 1 : next + 2;
  const std::string symbols = symbols_from(tokens, next);
  if (symbols.starts_with('=')) return !symbols.starts_with("==");
  return follows_step(tokens, name) || is_one_of(symbols, {"<<=", ">>="}) ||
         is_one_of(symbols.substr(0, 2),
                   {"++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="});
}

}  // namespace

LocalStatic check_local_static(const Tokens& tokens, size_t keyword) {
  bool is_const = false;
  size_t end = keyword - 1;
  for (; end < tokens.size(); ++end) {
    if (tokens[end] == "constexpr") return LocalStatic::kHarmless;
    is_const |= tokens[end] == "const";
    if (end < keyword) continue;
    if (tokens[end] == "<") end = tokens.closing_angle(end);
    if (is_symbol_in(tokens[end], "=;({[") && tokens[end + 1] != "aicore") break;
  }
  const bool is_function = tokens[end] == "(" && tokens[tokens.closing(end) + 1] == "{";
  if (is_function) return LocalStatic::kHarmless;
  if (!is_const) refuse(tokens, end - 1);
  return LocalStatic::kMustBeConstant;
}

void refuse_shared_writes(const Tokens& tokens, const std::vector<size_t>& bodies) {
  if (bodies.empty()) return;
  const auto is_shared = find_declarations(tokens);
  for (const size_t open : bodies) {
    const size_t close = tokens.closing(open);
    for (size_t i = open; i < close; ++i) {
      const auto declared = is_shared.find(tokens[i].text);
      if (declared != is_shared.end() && declared->second && is_assigned(tokens, i))
        refuse(tokens, i);
    }
  }
}

}  // namespace opwright::toolchain
