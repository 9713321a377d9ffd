#include "torchify/source.h"

#include <algorithm>

#include "toolchain/sources.h"
#include "torchify/arithmetic.h"
#include "torchify/syntax.h"

namespace opwright::torchify {
namespace {

using Kind = Piece::Kind;

size_t after(const std::string& text, std::string_view mark, size_t from) {
  const size_t found = text.find(mark, from);
  return found == std::string::npos ? text.size() : found + mark.size();
}

// The place after the comment, literal, joined line or single character at `at`.
size_t step_over(const std::string& text, size_t at) {
  const std::string_view rest = std::string_view(text).substr(at);
  if (rest.starts_with("/*")) return after(text, "*/", at + 2);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
  if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) return after(text, "\n", at);
  if (rest.starts_with("R\"(")) return after(text, ")\"", at);
  if (rest[0] != '"' && rest[0] != '\'') return at + 1;
  size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
    end += rest[end] == '\\' ? 2 : 1;
  return end < rest.size() && rest[end] == rest[0] ? at + end + 1 : at + 1;
}

std::vector<Piece> find_directives(const std::string& text) {
  std::vector<Piece> directives;
  for (size_t at = 0; at < text.size();) {
    const size_t first = std::min(text.find_first_not_of(" \t", at), text.size());
    while (at < text.size() && text[at] != '\n') at = step_over(text, at);
    if (text[first] == '#') {
      const Code code = Code(text.substr(first + 1, at - first - 1)).without({"\\"});
      directives.push_back({Kind::kDirective, first, at, code});
    }
    ++at;
  }
  return directives;
}

bool holds(Code directive, const Macros& macros) {
  if (directive[0] == "else") return true;
  if (directive[0].is_any({"ifdef", "ifndef"}))
    return macros.contains(directive[1].text) == (directive[0] == "ifdef");
  for (size_t i; (i = directive.find("defined")) < directive.size();) {
    const bool has_brackets = directive[i + 1] == "(";
    const bool is_defined = macros.contains(directive[i + (has_brackets ? 2 : 1)].text);
    directive = directive.replaced(i, i + (has_brackets ? 4 : 2), Code(is_defined ? "1" : "0"));
  }
  Names open;
  const Lookup lookup = [&](const Code& name) {
    const auto macro = macros.find(name.text());
    if (macro == macros.end() || !open.insert(macro->first).second) return Value::of(0);
    Value value = evaluate(macro->second, lookup);
    open.erase(macro->first);
    return value;
  };
  return evaluate(directive.part(1), lookup).number.value_or(0) != 0;
}

// Gives the directives that count, and a piece for each branch that does not.
std::vector<Piece> follow_directives(const std::string& text, Macros& macros,
                                     const std::function<void(const std::string&)>& include) {
  std::vector<Piece> pieces;
  std::vector<bool> was_taken;
  bool is_skipping = false;
  int skipped_depth = 0;
  for (Piece& piece : find_directives(text)) {
    const Word& name = piece.code[0];
    const bool opens = name.is_any({"if", "ifdef", "ifndef"});
    const bool turns = name.is_any({"elif", "else"}) && !was_taken.empty();
    const bool closes = name == "endif" && !was_taken.empty();
    if (is_skipping && (skipped_depth > 0 || !(turns || closes))) {
      skipped_depth += (opens ? 1 : 0) - (closes ? 1 : 0);
      continue;
    }
    if (is_skipping) pieces.push_back({Kind::kSkipped, pieces.back().end, piece.first - 1});
    is_skipping = false;
    if (opens) was_taken.push_back(false);
    if (opens || turns) {
      piece.kind = opens ? Kind::kOpening : Kind::kElse;
      is_skipping = was_taken.back() || !holds(piece.code, macros);
      if (!is_skipping) was_taken.back() = true;
    } else if (closes) {
      piece.kind = Kind::kClosing;
      was_taken.pop_back();
    } else if (name == "define") {
      macros[piece.code[1].text] = piece.code.part(2);
      piece.names = {piece.code[1].text};
    } else if (name == "undef") {
      macros.erase(piece.code[1].text);
    } else if (name == "include") {
      include(piece.included());
    }
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::vector<Piece> find_declarations(const Code& code) {
  std::vector<Piece> pieces;
  std::vector<std::string> scopes = {""};
  for (size_t i = 0; i < code.size();) {
    Kind kind = Kind::kDeclaration;
    size_t end = i + 1;
    if ((code[i] == "namespace" && code[i + 2] != "=") ||
        (code[i] == "extern" && code[i + 2] == "{")) {
      kind = Kind::kOpening;
      end = code.find("{", i) + 1;
      scopes.push_back(scopes.back() +
                       (code[i + 1].is_name() ? "::" + code.part(i + 1, end - 1).text() : ""));
    } else if (code[i] == "}" && scopes.size() > 1) {
      kind = Kind::kClosing;
      scopes.pop_back();
    } else {
      end = end_of_declaration(code, i);
    }
    if (kind != Kind::kOpening && code[end - 1] == "}" && code[end] == ";") ++end;
    const Code words = code.part(i, end);
    pieces.push_back(
        {kind, code[i].offset, words.back().offset + words.back().text.size(), words,
         kind == Kind::kDeclaration ? declared_names(words) : std::vector<std::string>{},
         scopes.back()});
    i = end;
  }
  return pieces;
}

// A piece takes the rest of its line too, unless more code follows there.
size_t end_with_line(const std::string& text, size_t end) {
  size_t at = std::min(text.find_first_not_of(" \t\r", end), text.size());
  if (text.compare(at, 2, "//") == 0 || text.compare(at, 2, "/*") == 0)
    at = std::min(text.find_first_not_of(" \t\r", step_over(text, at)), text.size());
  return at == text.size() || text[at] == '\n' ? after(text, "\n", at) : end;
}

}  // namespace

std::string Piece::included() const {
  const std::string name = code.part(1).text();
  return name.size() < 2 ? name : name.substr(1, name.size() - 2);
}

Source::Source(fs::path file, Macros& macros,
               const std::function<void(const std::string&)>& include)
    : path(std::move(file)), text(toolchain::source_text(path)) {
  const std::vector<Piece> directives = follow_directives(text, macros, include);
  std::string visible = text;
  for (const Piece& piece : directives) {
    for (size_t at = piece.first; at < piece.end; ++at) {
      if (visible[at] != '\n') visible[at] = ' ';
    }
  }
  pieces = find_declarations(Code(visible));
  const auto declarations = static_cast<ptrdiff_t>(pieces.size());
  for (const Piece& directive : directives) {
    const auto encloses = [&](const Piece& piece) {
      return piece.first < directive.first && directive.first < piece.end;
    };
    if (std::none_of(pieces.begin(), pieces.begin() + declarations, encloses))
      pieces.push_back(directive);
  }
  std::ranges::stable_sort(pieces, {}, &Piece::first);
  for (Piece& piece : pieces) piece.end = end_with_line(text, piece.end);
}

}  // namespace opwright::torchify
